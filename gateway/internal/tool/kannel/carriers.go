package kannel

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// addCarriers makes one carrier of the groups that share an smsc-id and a login, since they share their receipts.
func (im *importer) addCarriers() {
	for _, g := range im.all("smsc") {
		l := im.readLink(g)
		if l == nil {
			continue
		}
		for _, other := range im.links {
			if other.id == l.id && other.Kind+l.Kind == "" && other.login == l.login && (other.tls == nil) == (l.tls == nil) {
				l.carrier = other.carrier
			}
		}
		if l.carrier == nil {
			l.carrier = &carrier{Name: im.carrierName(l), login: l.login}
			im.out.Carriers = append(im.out.Carriers, l.carrier)
		}
		im.links = append(im.links, l)
		l.carrier.links = append(l.carrier.links, l)
	}
	for _, c := range im.out.Carriers {
		im.connect(c)
	}
}

func oddInName(r rune) bool { return r == ':' || unicode.IsSpace(r) || !unicode.IsPrint(r) }

func (im *importer) carrierName(l *link) string {
	base := cmp.Or(strings.Join(strings.FieldsFunc(l.id, oddInName), "-"), "smsc")
	name := base
	for n := 2; slices.ContainsFunc(im.out.Carriers, func(c *carrier) bool { return c.Name == name }); n++ {
		name = fmt.Sprint(base, "-", n)
	}
	if name != base {
		im.warn(l.place, "this smsc-id has another login too, so this one is the carrier %q; a receipt matches only if it comes to the login that sent the message", name)
	} else if name != l.id {
		im.inform(l.place, "the carrier is named %q, and callbacks say that", name)
	}
	return name
}

func (im *importer) connect(c *carrier) {
	if only := c.links[0]; only.Kind != "" {
		c.supplier, c.manner, c.Rate = only.supplier, only.manner, only.rate
		return
	}
	var senders, receivers []*link
	for _, l := range c.links {
		if l.transmit != "" {
			senders = append(senders, l)
		}
		if l.receive != "" {
			receivers = append(receivers, l)
		}
	}
	switch {
	case senders == nil:
		c.Mode, senders = "receiver", receivers
	case slices.ContainsFunc(senders, func(l *link) bool { return l.transceiver }):
		c.Mode = "transceiver"
	case receivers != nil:
		c.Mode = "pair"
	default:
		c.Mode = "transmitter"
	}
	first, unlimited := senders[0], false
	c.manner, c.TLS = first.manner, first.tls
	if c.Mode == "transceiver" {
		c.Version = ""
	}
	for _, l := range senders {
		if address := cmp.Or(l.transmit, l.receive); !slices.Contains(c.Addresses, address) {
			c.Addresses = append(c.Addresses, address)
		}
		c.Binds, c.Rate, unlimited = c.Binds+l.instances, c.Rate+l.rate*float64(l.instances), unlimited || l.rate == 0
	}
	if unlimited {
		c.Rate = 0
	}
	if c.Mode == "pair" && slices.ContainsFunc(receivers, func(l *link) bool { return !slices.Contains(c.Addresses, l.receive) }) {
		c.ReceiverAddress = receivers[0].receive
	}
	for _, l := range c.links {
		reached := l.receive == "" || l.receive == c.ReceiverAddress || (c.ReceiverAddress == "" && slices.Contains(c.Addresses, l.receive))
		if !reached || !reflect.DeepEqual(l.manner, first.manner) || l.transceiver != first.transceiver || (l.transmit != "" && l.rate != first.rate) {
			im.warn(l.place, "this group is part of the carrier %q, but its settings differ from those at %v; check the carrier's", c.Name, first.place)
		}
	}
	if len(c.Addresses) == 1 {
		c.Address, c.Addresses = c.Addresses[0], nil
	}
}

// carriersOf returns the carriers that were made from any of the smsc-ids.
func (im *importer) carriersOf(ids []string) []*carrier {
	return slices.DeleteFunc(slices.Clone(im.out.Carriers), func(c *carrier) bool { return !slices.Contains(ids, c.links[0].id) })
}

func (im *importer) addTLVs() {
	for _, g := range im.all("smpp-tlv") {
		t := namedTLV{g.text("name"), g.numberOr("tag", math.MaxUint16, 0), g.word("type"), min(g.numberOr("length", math.MaxInt32, 0), pdu.MaxTLVs)}
		other := slices.IndexFunc(im.tlvs, func(u namedTLV) bool { return u.Name == t.Name })
		switch usable := t.Type == "octetstring" || t.Type == "nulterminated" || (t.Type == "integer" && t.Length <= 8); {
		case !usable || t.Name == "" || t.Tag == 0 || t.Length == 0:
			g.skipped = "it lacks a usable name, tag, type or length"
		case text.IsContentTag(smpp.Tag(t.Tag)):
			g.skipped = "this tag carries the message itself; see a carrier's long_messages"
		case other >= 0 && im.tlvs[other] != t:
			g.skipped = "another smpp-tlv has this name, and a name means the same for every carrier"
		case other < 0:
			im.tlvs = append(im.tlvs, t)
		}
		if g.skipped != "" {
			continue
		}
		carriers := im.out.Carriers
		if ids := g.list("smsc-id"); ids != nil {
			carriers = im.carriersOf(ids)
		}
		if len(carriers) < len(im.out.Carriers) {
			g.leave("smsc-id", "a value in meta-data goes to whichever carrier takes the message; only const stays with these")
		}
		if !g.has("const") {
			continue
		}
		constant, fits := config.NamedTLV(t).Encode(g.text("const"))
		for _, c := range carriers {
			if fits && c.Version == "" && c.Kind == "" {
				c.TLVs = append(c.TLVs, tlv{t.Tag, hex.EncodeToString(constant.Value)})
			} else {
				g.leave("const", "it does not fit its type and length, or the carrier speaks SMPP 3.3 or HTTP")
			}
		}
	}
}
