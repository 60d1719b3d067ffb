// Package settings is the configuration as the core reads it: immutable, indexed, and free of any protocol.
//
// A [Snapshot] is built outside any transaction, in time that grows with its size, and is then swapped in.
// Accounts and carriers keep their configuration's table beside their own fields. That is for the edges, which
// need its protocol settings; the core does not read it.
package settings

import (
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
)

// Snapshot is all settings at one moment. Nothing in it may be changed.
type Snapshot struct {
	Accounts  []*Account
	Carriers  []*Carrier
	Routes    []Route // in order; without any in the configuration, one for all carriers
	Retention Retention
	Handsets  *number.Handsets

	// AnyDropsText is set if some account has drop_text.
	AnyDropsText bool
	// Capped are the accounts with a cap or a bounded backlog.
	Capped []*Account

	// Currency may be empty.
	Currency string
	// Priced is set if some account or carrier has a price list.
	Priced bool
	// StoredLists are the price lists that were stored at run time.
	StoredLists pricelists.Set

	Config *config.Config
	// Objects says which tables of Config are the file's and which were made at run time. A gateway sets it.
	Objects *objects.Set

	accounts map[string]*Account
	carriers map[string]*Carrier
	numbers  numbers
	sids     map[string]*Account

	priceLists map[string]*price.List
}

// Retention says how long closed messages are kept.
type Retention struct {
	History, FinalState    time.Duration
	PurgeEvery, ScrubEvery time.Duration
	RemovedAccounts        time.Duration
}

// New builds the snapshot of a configuration that has passed its checks.
func New(c *config.Config) *Snapshot { return NewWithLists(c, nil) }

// NewWithLists is [New] for a gateway that may have stored price lists.
func NewWithLists(c *config.Config, stored pricelists.Set) *Snapshot {
	s := &Snapshot{
		Routes: newRoutes(c), Handsets: number.NewHandsets(c), Config: c,
		Retention: Retention{
			History: c.Retention.History.Duration, FinalState: c.Retention.FinalState.Duration,
			PurgeEvery: c.Retention.PurgeEvery.Duration, ScrubEvery: c.Retention.ScrubEvery.Duration,
			RemovedAccounts: c.Retention.RemovedAccounts.Duration,
		},
		accounts: make(map[string]*Account, len(c.Accounts)), carriers: make(map[string]*Carrier, len(c.Carriers)),
	}
	denied := places(c.DenyCountries, c.DenyPrefixes)
	for i := range c.Accounts {
		a := newAccount(&c.Accounts[i])
		a.handsets = s.Handsets
		a.Protection = newProtection(&c.Accounts[i].Protection, denied)
		s.Accounts = append(s.Accounts, a)
		s.accounts[a.Name] = a
		s.AnyDropsText = s.AnyDropsText || a.DropText
		if a.HasCap() || a.MaxBacklog > 0 {
			s.Capped = append(s.Capped, a)
		}
	}
	for i := range c.Carriers {
		carrier := newCarrier(&c.Carriers[i])
		s.Carriers = append(s.Carriers, carrier)
		s.carriers[carrier.Name] = carrier
	}
	s.numbers = indexNumbers(c.Accounts)
	s.addPrices(stored)
	s.sids = indexSIDs(s.Accounts)
	return s
}

// Account returns the account with a name, or nil. Messages outlive their account.
func (s *Snapshot) Account(name string) *Account { return s.accounts[name] }

// AccountOrOnly is [Snapshot.Account], but if there is only one, it needs no name.
func (s *Snapshot) AccountOrOnly(name string) *Account {
	if name == "" && len(s.Accounts) == 1 {
		return s.Accounts[0]
	}
	return s.accounts[name]
}

// Carrier returns the carrier with a name, or nil.
func (s *Snapshot) Carrier(name string) *Carrier { return s.carriers[name] }

// Current holds the snapshot that is in force. It is swapped in a transaction, so it stays the same during any other.
type Current struct{ atomic.Pointer[Snapshot] }

// NewCurrent returns one that holds s.
func NewCurrent(s *Snapshot) *Current {
	current := new(Current)
	current.Store(s)
	return current
}
