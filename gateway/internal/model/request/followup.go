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

// Due returns the follow-ups for the outcome that a tally amounts to. original returns the group's first message, and is called only if they may quote it.
func (r Reader) Due(stored []byte, tally *timeline.Tally, original func() *timeline.Message) ([]FollowUp, error) {
	var p plan
	if err := json.Unmarshal(stored, &p); err != nil {
		return nil, fmt.Errorf("reading stored follow-ups: %w", err)
	}
	if tally.Result() == timeline.FirstAccepted {
		return r.tellOthers(p, tally, original), nil
	}
	return r.due(p, tally.Result(), original), nil
}

func (r Reader) due(p plan, outcome timeline.Outcome, original func() *timeline.Message) (due []FollowUp) {
	r.Pin = p.Pin
	drafts := p.None
	if outcome == timeline.PartialResponse {
		drafts = p.Some
	}
	if p.Template && len(drafts) > 0 {
		drafts = quoting(drafts, original())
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

// quoting fills a policy's follow-ups in from the original. more are further placeholders, each followed by what it stands for.
func quoting(templates []Draft, original *timeline.Message, more ...string) []Draft {
	words, _ := original.Text(content.Decode)
	quote := func(write func(timeline.Address) string) *strings.Replacer {
		pairs := []string{textPlaceholder, cmp.Or(words, "(no text)"), "{to}", write(original.To), "{from}", write(original.From)}
		return strings.NewReplacer(append(pairs, more...)...)
	}
	return filled(templates, quote(number.Typed), quote(timeline.Address.String))
}

func filled(templates []Draft, sender, words *strings.Replacer) []Draft {
	drafts := slices.Clone(templates)
	for i := range drafts {
		d := &drafts[i]
		d.From = sender.Replace(d.From)
		d.Text = words.Replace(d.Text)
		d.TextToOthers = words.Replace(d.TextToOthers)
		d.OnNoResponse = filled(d.OnNoResponse, sender, words)
		d.OnPartialResponse = filled(d.OnPartialResponse, sender, words)
	}
	return drafts
}

// quotable returns what follow-ups would quote of a message that is not recorded yet.
func quotable(original *timeline.Envelope) func() *timeline.Message {
	return func() *timeline.Message {
		m := &timeline.Message{Envelope: *original}
		m.Content.Data = bytes.Repeat(m.Content.Data, max(int(m.Total), 1))
		return m
	}
}

// FollowUpParts returns the parts that may follow an ask, at every depth and for every outcome. It stops counting once they are past limit.
// original is the group's first message. If that is one segment of several, the others are taken to be like it.
func (r Reader) FollowUpParts(ask *Ask, original *timeline.Envelope, recipients, limit int) (parts int) {
	if ask == nil {
		return 0
	}
	quoted := quotable(original)
	if others := r.othersOrder(ask.plan, longestTaker, []timeline.Address{original.To}, quoted); others != nil && others.Refusal == nil {
		parts = (recipients - 1) * others.Message.Units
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
				parts += r.FollowUpParts(f.Ask, &f.Message, len(f.To), limit-parts)
			}
		}
	}
	return parts
}
