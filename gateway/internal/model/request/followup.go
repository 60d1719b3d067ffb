package request

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

// textPlaceholder stands for the original's text in a policy's follow-up.
const textPlaceholder = "{text}"

// A FollowUp is an order that is due, and why it cannot be sent after all, if so.
type FollowUp struct {
	*Order
	Refusal *refusal.Refusal
}

// Due returns the follow-ups for an outcome. original returns the group's first message, and is called only if they may quote it.
func (r Reader) Due(stored []byte, outcome timeline.Outcome, original func() *timeline.Message) ([]FollowUp, error) {
	var p plan
	if err := json.Unmarshal(stored, &p); err != nil {
		return nil, fmt.Errorf("reading stored follow-ups: %w", err)
	}
	return r.due(p, outcome, original), nil
}

func (r Reader) due(p plan, outcome timeline.Outcome, original func() *timeline.Message) (due []FollowUp) {
	r.Pin = p.Pin
	drafts := p.None
	if outcome == timeline.PartialResponse {
		drafts = p.Some
	}
	if p.Template && len(drafts) > 0 {
		m := original()
		words, _ := m.Text(content.Decode)
		quote := func(write func(timeline.Address) string) *strings.Replacer {
			return strings.NewReplacer(textPlaceholder, cmp.Or(words, "(no text)"), "{to}", write(m.To), "{from}", write(m.From))
		}
		drafts = filled(drafts, quote(number.Typed), quote(timeline.Address.String))
	}
	left := maxVolume
	for i := range drafts {
		o, refused := r.read(&drafts[i], true)
		left -= o.volume()
		if left < 0 { // only a policy that quotes a long text gets here
			refused = invalid("", "the follow-ups together are over 16 MiB")
			o.Ask = nil
		}
		due = append(due, FollowUp{Order: o, Refusal: refused})
	}
	return due
}

func filled(templates []Draft, sender, words *strings.Replacer) []Draft {
	drafts := slices.Clone(templates)
	for i := range drafts {
		d := &drafts[i]
		d.From = sender.Replace(d.From)
		d.Text = words.Replace(d.Text)
		d.OnNoResponse = filled(d.OnNoResponse, sender, words)
		d.OnPartialResponse = filled(d.OnPartialResponse, sender, words)
	}
	return drafts
}

// FollowUpParts returns the parts that may follow an ask, at every depth and for both outcomes. It stops counting once they are past limit.
// original is the group's first message. If that is one segment of several, the others are taken to be like it.
func (r Reader) FollowUpParts(ask *Ask, original *timeline.Envelope, limit int) (parts int) {
	if ask == nil {
		return 0
	}
	quoted := func() *timeline.Message {
		m := &timeline.Message{Envelope: *original}
		m.Content.Data = bytes.Repeat(m.Content.Data, max(int(m.Total), 1))
		return m
	}
	for _, outcome := range [...]timeline.Outcome{timeline.NoResponse, timeline.PartialResponse} {
		for _, f := range r.due(ask.plan, outcome, quoted) {
			if parts > limit {
				return parts
			}
			if f.Refusal == nil {
				parts += len(f.To) * f.Message.Units
			}
			if len(f.To) > 0 {
				f.Message.To = f.To[0]
				parts += r.FollowUpParts(f.Ask, &f.Message, limit-parts)
			}
		}
	}
	return parts
}
