package settings

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// Patterns is a list of numbers or names, or of their beginnings.
type Patterns = config.Patterns

// Account is an application. docs/configuration.md describes the fields.
type Account struct {
	Name string

	Senders                   Patterns
	MaxParts                  int
	MaxPriority               byte
	ChooseCarrier, ChooseNode bool
	Node                      string
	Validity                  time.Duration
	ValiditySet               bool
	DropText                  bool

	Rate                             Rate
	MaxBacklog, DailyCap, MonthlyCap int

	HasKeywords           bool
	Replies, OptOut       bool
	StopWords, StartWords []string
	DeclineWords          []string

	Window       int
	WebhookRetry time.Duration

	// Prices is what it pays, or nil if it has no price list.
	Prices                *price.List
	Prepaid               bool
	Overdraft, LowBalance price.Amount

	Protection

	Config *config.Account

	handsets *number.Handsets
}

func newAccount(c *config.Account) *Account {
	return &Account{
		Name: c.Name, Senders: c.Senders, MaxPriority: byte(c.MaxPriority), ChooseCarrier: c.MayChooseCarrier(), ChooseNode: c.ChooseNode,
		Node: c.Node, MaxParts: c.MaxParts, Validity: c.Validity.Duration, ValiditySet: c.ValiditySet, DropText: c.DropText,
		Rate:       Rate{PerSecond: c.Rate, Burst: cmp.Or(c.Burst, int(math.Ceil(c.Rate)))},
		MaxBacklog: c.MaxBacklog, DailyCap: c.DailyCap, MonthlyCap: c.MonthlyCap,
		HasKeywords: len(c.Keywords) > 0, Replies: c.Replies, OptOut: c.OptOut, StopWords: c.StopWords, StartWords: c.StartWords,
		Prepaid: c.Prepaid, Overdraft: c.Overdraft.Amount, LowBalance: c.LowBalance.Amount,
		DeclineWords: c.DeclineWords, Window: c.Window, WebhookRetry: c.WebhookRetry.Duration, Config: c,
	}
}

// HasCap reports whether the account has a daily or a monthly cap.
func (a *Account) HasCap() bool { return a.DailyCap > 0 || a.MonthlyCap > 0 }

// Forms returns the forms that a number of the account's may be stored under, beginning with its own.
func (a *Account) Forms(handset timeline.Address) []string {
	return a.handsets.Forms(number.Party{Account: a.Name}, handset)
}

// OptOutForms returns the forms to change so that a handset is opted out, which takes one, or back in, which takes
// all. The first is the best. carrier is the one that gave the number, or "" if the account did.
func (a *Account) OptOutForms(carrier string, handset timeline.Address, out bool) []string {
	party := number.Party{Account: a.Name}
	if carrier != "" {
		party = number.Party{Carrier: carrier}
	}
	best, shared := a.handsets.Best(party, handset)
	if out || shared {
		return []string{best}
	}
	handset.Addr = best
	return a.Forms(handset)
}

// OptOutWords returns the replies to an open question that would opt a handset out, and do not only answer it.
func (a *Account) OptOutWords(q *timeline.Question) []string {
	if !a.OptOut {
		return nil
	}
	answers := slices.Concat(q.Accept, q.Decline)
	return slices.DeleteFunc(slices.Clone(a.StopWords), func(word string) bool {
		named := slices.ContainsFunc(answers, func(answer string) bool { return strings.HasPrefix(word+" ", answer+" ") })
		return word != "STOP" && (named || slices.Contains(a.DeclineWords, word))
	})
}

// InboundHook returns where a handset's message to the account goes: to one of its services, to its inbound_url,
// to its webhook, or with nil to its binds. format is the one in force.
func (a *Account) InboundHook(m *timeline.Message, words string, format int) *timeline.Hook {
	if i := a.Config.ServiceFor(config.Inbound{From: m.From.Key(), To: m.To.Key(), Carrier: m.Carrier(), Text: words}); i >= 0 {
		return &timeline.Hook{Style: timeline.ServiceHook, Lane: "service-" + strconv.Itoa(i)}
	}
	return cmp.Or(a.twilioInboundHook(format), Webhook(a.Config, config.InboundEvents))
}

// OptOutHook returns where a handset's opt-out is told, or nil.
func (a *Account) OptOutHook() *timeline.Hook { return Webhook(a.Config, config.OptOutEvents) }

// BalanceHook returns where a low balance is told, or nil.
func (a *Account) BalanceHook() *timeline.Hook { return Webhook(a.Config, config.BalanceEvents) }

// Webhook returns the hook for a kind of event that an account's webhook takes, and otherwise nil.
func Webhook(a *config.Account, events string) *timeline.Hook {
	if !a.Hooks(events) {
		return nil
	}
	return &timeline.Hook{Style: timeline.Webhook, Lane: "webhook"}
}

// Rate is a limit on parts. The zero value is none.
type Rate struct {
	PerSecond float64
	Burst     int
}
