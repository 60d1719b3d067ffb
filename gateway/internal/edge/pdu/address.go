package pdu

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// sender returns a, or what a route put in its place.
func sender(a timeline.Address, with string) smpp.Address {
	if with == "" {
		return smpp.Address(a)
	}
	return smpp.Address(number.Reader{}.Sender(timeline.Address{Addr: with}))
}

// recipient is [sender] for the handset. A carrier's own rules say with a + whether they give an international number.
func recipient(a timeline.Address, with string, carrier *config.Carrier) smpp.Address {
	if with == "" {
		return smpp.Address(a)
	}
	if len(carrier.Rewrites) == 0 {
		return smpp.Address(number.Rewritten(a, with))
	}
	if digits, international := strings.CutPrefix(with, "+"); international {
		return smpp.Address{TON: smpp.TONInternational, NPI: smpp.NPIISDN, Addr: digits}
	}
	return smpp.Address{TON: smpp.TONUnknown, NPI: smpp.NPIISDN, Addr: with}
}

func overrideTON(a *smpp.Address, with *int, carrier *config.Carrier) {
	if a.TON != smpp.TONInternational || !carrier.KeepInternational {
		override(&a.TON, with)
	}
}

func override(field *byte, with *int) {
	if with != nil {
		*field = byte(*with)
	}
}

// senderName writes a name in the carrier's alphabet, if that holds it. GSM's "@"
// is a NUL, which would end the field, so such a name stays as it is.
func senderName(name, alphabet string) string {
	var a text.Alphabet
	if a.UnmarshalText([]byte(alphabet)) != nil {
		return name
	}
	if encoded, ok := text.Encode(a, timeline.Readable(name)); ok && !strings.Contains(string(encoded), "\x00") {
		return string(encoded)
	}
	return name
}
