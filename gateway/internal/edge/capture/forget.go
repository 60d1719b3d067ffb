package capture

import (
	"bytes"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// tailDigits is how much of a number's end is looked for, so that it is found under any prefix.
const tailDigits = 8

// Forget removes the PDUs that name a number, as typed. Those that name no handset, and so may be about it, lose their text.
func (s *Store) Forget(number string) {
	key := timeline.AddressKey(number)
	if key == "" {
		return
	}
	tail := key[max(len(key)-tailDigits, 0):]
	names := func(a smpp.Address) bool {
		other := timeline.AddressKey(a.Addr)
		return other == key || (len(tail) == tailDigits && strings.HasSuffix(other, tail))
	}
	for _, b := range s.all() {
		b.mu.Lock()
		b.log.edit(func(r record) bool {
			p, _ := r.decode() // as far as it goes
			addresses := addressesOf(p.Body)
			if slices.ContainsFunc(addresses, names) || (len(tail) == tailDigits && bytes.Contains(r.frame(), []byte(tail))) {
				return false
			}
			if len(addresses) < 2 || (addresses[0].Addr == "" && commandOf(r.frame()) == smpp.CmdDeliverSM) || r.length() > len(r.frame()) {
				r.hideText()
			}
			return true
		})
		b.mu.Unlock()
	}
}

func addressesOf(body smpp.Body) (addresses []smpp.Address) {
	switch b := body.(type) {
	case *smpp.SubmitSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.DeliverSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.DataSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.CancelSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.AlertNotification:
		return []smpp.Address{b.Source, b.ESME}
	case *smpp.QuerySM:
		return []smpp.Address{b.Source}
	case *smpp.ReplaceSM:
		return []smpp.Address{b.Source}
	case *smpp.SubmitMulti:
		addresses = append(addresses, b.Message.Source)
		for _, dest := range b.Dests {
			addresses = append(addresses, dest.Address)
		}
	case *smpp.SubmitMultiResp:
		for _, failed := range b.Unsuccessful {
			addresses = append(addresses, failed.Dest)
		}
	}
	return addresses
}
