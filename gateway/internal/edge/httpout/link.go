package httpout

import (
	"errors"
	"slices"
	"strconv"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// A Sender makes the requests of one link, on this node or on another.
type Sender interface {
	// Submit does not block. It calls done exactly once, and not before it has returned any lock that done may need.
	// While a cluster's journals fill the window, a higher rank waits ahead of a lower.
	Submit(m *Message, rank int, done func(link.Result))
	Location() link.Location
}

// A supplierLink is a supplier as the core sees it.
type supplierLink struct {
	Sender
	can Abilities
}

// NewLink returns the link that sends to a supplier.
func NewLink(can Abilities, sender Sender) link.Link { return &supplierLink{Sender: sender, can: can} }

func (l *supplierLink) Plan(m *timeline.Message, c *settings.Carrier, _ bool) (timeline.Plan, error) {
	if err := l.can.check(m); err != nil {
		return timeline.Plan{}, err
	}
	if !l.can.goesWhole(m) {
		return pdu.Plan(m, c.Config)
	}
	if m.JoinBy != 0 {
		return timeline.Plan{}, link.ErrNotWhole
	}
	words, _ := m.Text(content.Decode)
	parts, err := text.New(words).Split(text.UDH8)
	return timeline.Plan{Parts: len(parts), Whole: true, Recut: m.Segments != nil}, errors.Join(l.can.checkLength(words), err)
}

func (l *supplierLink) Prepare(p link.Part) (link.Outgoing, error) {
	m := p.Message
	a := p.Message.Current()
	out := &Message{
		Reference: referenceOf(m, p.Index), From: addressOf(m.From, a.From), To: addressOf(m.To, a.To),
		ProtocolID: m.ProtocolID, DropText: m.DropText,
	}
	if m.ValidityChosen() && p.Carrier.Config.Validity != "none" {
		out.Expires = m.Expires.UTC()
	}
	if a.Whole {
		out.Text, _ = m.Text(content.Decode)
		out.Unicode = text.New(out.Text).Alphabet == text.UCS2
		out.Coding = m.Contents()[0].Coding
	} else if err := l.takePart(out, p); err != nil {
		return nil, err
	}
	return &submit{link: l, message: out, carrier: p.Carrier.Config, rank: pdu.Rank(m)}, nil
}

// takePart gives a message the user data of one part, cut as it would be for an SMSC.
func (l *supplierLink) takePart(out *Message, p link.Part) error {
	sm, err := pdu.Part(p.Message, p.Index, p.Carrier.Config, nil, p.Now)
	if err != nil {
		return err
	}
	c, _, err := text.Read(sm, text.GSM)
	if err != nil {
		return err
	}
	if sm.ESMClass&smpp.ESMUDH != 0 {
		data := sm.UserData()
		out.Header = slices.Clone(data[:1+int(data[0])])
	}
	out.Text = c.String()
	out.Unicode = c.Alphabet == text.UCS2
	out.Coding = c.Coding
	if c.Alphabet == text.Binary {
		out.Binary = true
		out.Data = slices.Clone(c.Data)
	}
	if out.Header != nil && !out.Binary && !l.can.TextHeader { // the carrier was of another kind when the first part left
		return link.ErrCannotCarry
	}
	return nil
}

// A submit is a message that is ready to be sent.
type submit struct {
	link    *supplierLink
	message *Message
	carrier *config.Carrier
	rank    int
}

func (s *submit) Send(done func(link.Result)) {
	s.link.Submit(s.message, s.rank, func(r link.Result) { done(asConfigured(r, s.carrier)) })
}

// asConfigured applies a carrier's temporary, permanent and about_message to the supplier's error code.
func asConfigured(r link.Result, c *config.Carrier) link.Result {
	code, err := strconv.ParseUint(r.Error, 10, 32)
	if r.Outcome != link.Refused || r.PartIDs != nil || err != nil {
		return r
	}
	status := config.Status(code)
	switch {
	case slices.Contains(c.Temporary, status):
		r.Temporary = true
	case slices.Contains(c.Permanent, status):
		r.Temporary = false
	}
	if slices.Contains(c.AboutMessage, status) {
		r.About = link.AboutMessage
	}
	return r
}
