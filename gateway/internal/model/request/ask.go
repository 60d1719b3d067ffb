package request

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

const (
	maxDeadline = 30 * 24 * time.Hour
	maxPhrases  = 100
	maxPhrase   = 64
)

var errEnd = errors.New(`write a length of time, as in "90s", "10m" or "2d", or a time, as in "2027-01-05T09:00:00Z"`)

// Ask is a deadline for answers, and what follows if it passes.
type Ask struct {
	RespondBy timeline.Time
	Question  timeline.Question // without its count of handsets
	Hook      *timeline.Hook    // for the outcome

	plan plan
}

// Quotes reports whether a follow-up may quote the text of the message that asks.
func (a *Ask) Quotes() bool {
	return a.plan.Template && bytes.Contains(a.Question.FollowUps, []byte(textPlaceholder))
}

// plan is what [timeline.Question.FollowUps] holds.
type plan struct {
	None []Draft `json:"none,omitempty"`
	Some []Draft `json:"some,omitempty"`
	// Others is what the other Handsets are sent when one takes it. It names no recipients itself.
	Others   *Draft             `json:"others,omitempty"`
	Handsets []timeline.Address `json:"handsets,omitempty"` // by place, less one
	// Template is set for a policy's follow-ups, in which {text}, {to} and {from} stand for the original's.
	Template bool   `json:"template,omitempty"`
	Pin      string `json:"pin,omitempty"` // of the first request
}

func (r Reader) readAsk(o *Order, d *Draft, followUp bool) (refused *refusal.Refusal) {
	if d.RespondBy == "" {
		if field := d.needsDeadline(); field != "" {
			return invalid("respond_by", "it is missing, and "+field+" needs it")
		}
		if !followUp || d.Escalation != "" { // the account's own policy would never end
			o.Ask, refused = r.Policy(d.Escalation, o.Message.SendAt)
		}
	} else {
		o.Ask, refused = r.ask(d, o.Message.SendAt, followUp)
	}
	if o.Ask != nil && d.CallbackURL != "" {
		o.Ask.Hook = o.Message.Hook
	}
	return refused
}

// needsDeadline returns the first field that is given and means nothing without respond_by, if any.
func (d *Draft) needsDeadline() string {
	switch {
	case len(d.OnNoResponse) > 0:
		return "on_no_response"
	case len(d.OnPartialResponse) > 0:
		return "on_partial_response"
	case len(d.Accept) > 0:
		return "accept"
	case len(d.Decline) > 0:
		return "decline"
	case d.FirstToAccept:
		return "first_to_accept"
	case d.TextToOthers != "":
		return "text_to_others"
	default:
		return ""
	}
}

func (r Reader) ask(d *Draft, sendAt timeline.Time, followUp bool) (*Ask, *refusal.Refusal) {
	from := max(timeline.At(r.Now), sendAt).UTC()
	deadline, absolute, err := parseEnd(d.RespondBy, from)
	switch {
	case d.Escalation != "":
		return nil, invalid("escalation", "give either this or respond_by")
	case err != nil:
		return nil, invalid("respond_by", err.Error())
	case absolute && followUp:
		return nil, invalid("respond_by", `a follow-up's time is not known yet; write a length of time, as in "10m"`)
	case deadline.Sub(from) < time.Millisecond || deadline.Sub(from) > maxDeadline:
		return nil, invalid("respond_by", "it must be after the message is sent, by at most 30 days")
	}
	accept, badAccept := phrases(d.Accept, nil)
	decline, badDecline := phrases(d.Decline, accept)
	if refused := cmp.Or(badAccept.In("accept"), badDecline.In("decline"), d.checkFirstToAccept()); refused != nil {
		return nil, refused
	}
	if (len(d.From)+len(d.CallbackURL))*(len(d.OnNoResponse)+len(d.OnPartialResponse)) > maxVolume {
		return nil, invalid("callback_url", "it and the sender, times the follow-ups that take them over, are over 16 MiB")
	}
	q := timeline.Question{Accept: accept, Decline: decline, FirstToAccept: d.FirstToAccept}
	p := plan{None: d.inherited(d.OnNoResponse), Some: d.inherited(d.OnPartialResponse)}
	if d.TextToOthers != "" {
		p.Others = &Draft{From: d.From, Text: d.TextToOthers, Priority: d.Priority, CallbackURL: d.CallbackURL}
	}
	return r.newAsk(timeline.At(deadline), q, p), nil
}

func (r Reader) newAsk(deadline timeline.Time, q timeline.Question, p plan) *Ask {
	p.Pin = r.Pin
	q.FollowUps = p.stored()
	return &Ask{RespondBy: deadline, Question: q, Hook: settings.Webhook(r.Account, config.GroupEvents), plan: p}
}

func (p plan) stored() []byte {
	stored, _ := json.Marshal(p) // it has only strings, numbers and lists
	return stored
}

// To returns the question as it is put to these handsets, which are in the order of their places.
func (a *Ask) To(handsets []timeline.Address) timeline.Question {
	q := a.Question
	q.Handsets = len(handsets)
	if p := a.plan; p.Others != nil {
		p.Handsets = handsets
		q.FollowUps = p.stored()
	}
	return q
}

func phrases(typed, taken []string) (normal []string, refused *refusal.Refusal) {
	for _, each := range typed {
		phrase := config.Phrase(each)
		if phrase == "" || len(phrase) > maxPhrase || len(typed) > maxPhrases {
			return nil, invalid("", "give up to 100 words or phrases, each of 1 to 64 bytes beside punctuation")
		} else if slices.Contains(taken, phrase) {
			return nil, invalid("", "a word cannot both accept and decline")
		}
		normal = append(normal, phrase)
	}
	return normal, nil
}

// inherited gives follow-ups their parent's sender and callback, unless they have their own.
func (d *Draft) inherited(followUps []Draft) []Draft {
	followUps = slices.Clone(followUps)
	for i := range followUps {
		f := &followUps[i]
		f.From = cmp.Or(f.From, d.From)
		f.CallbackURL = cmp.Or(f.CallbackURL, d.CallbackURL)
	}
	return followUps
}

// A budget is what a request's follow-ups may still take.
type budget struct{ messages, volume int }

// readFollowUps checks d's follow-ups at every depth, and adds them to the request's order.
func (r Reader) readFollowUps(root *Order, d *Draft, path string, depth int, left *budget) *refusal.Refusal {
	for which, list := range [...][]Draft{d.OnNoResponse, d.OnPartialResponse} {
		field := path + [...]string{"on_no_response", "on_partial_response"}[which]
		for i, f := range d.inherited(list) {
			if depth > config.MaxEscalationDepth {
				return invalid(field, fmt.Sprintf("follow-ups go at most %d deep", config.MaxEscalationDepth))
			}
			o, refused := r.read(&f, true)
			o.Path = fmt.Sprintf("%s[%d].", field, i)
			if refused != nil {
				return refused.In(o.Path + refused.Field)
			}
			left.messages = left.messages - len(o.To)
			left.volume = left.volume - o.volume()
			if left.messages < 0 || left.volume < 0 {
				return invalid(field, fmt.Sprintf("all follow-ups together may be %d messages and 16 MiB", config.MaxFollowUps))
			}
			root.FollowUps = append(root.FollowUps, o)
			if refused := r.readFollowUps(root, &f, o.Path, depth+1, left); refused != nil {
				return refused
			}
		}
	}
	return nil
}

// Policy returns what a named policy asks or, without a name, the account's own. It may be nil.
func (r Reader) Policy(name string, sendAt timeline.Time) (*Ask, *refusal.Refusal) {
	name = cmp.Or(name, r.Account.Escalation, config.NoPolicy)
	if name == config.NoPolicy {
		return nil, nil
	}
	e := r.Config.Policy(name)
	if e == nil || (name != r.Account.Escalation && e.Accounts != nil && !slices.Contains(e.Accounts, r.Account.Name)) {
		return nil, invalid("escalation", "the account has no escalation policy of that name")
	}
	deadline := max(timeline.At(r.Now), sendAt).Add(e.RespondBy.Duration)
	p := plan{None: r.drafts(e.OnNoResponse), Some: r.drafts(e.OnPartialResponse), Template: true}
	if e.TextToOthers != "" {
		p.Others = &Draft{From: "{from}", Text: e.TextToOthers}
	}
	return r.newAsk(deadline, timeline.Question{Accept: e.Accept, Decline: e.Decline, FirstToAccept: e.FirstToAccept}, p), nil
}

// drafts spells out the whole chain, so that a later change of the configuration cannot break it.
func (r Reader) drafts(followUps []config.FollowUp) (drafts []Draft) {
	for _, f := range followUps {
		d := Draft{From: f.From, To: f.To, Text: f.Text, Priority: f.Priority}
		for _, t := range f.TLVs {
			d.TLVs = append(d.TLVs, TLV{Tag: Tag(t.Tag), Text: t.Text, Hex: hex.EncodeToString(t.Hex.Bytes)})
		}
		if next := r.Config.Policy(f.Escalation); next != nil {
			d.RespondBy = next.RespondBy.String()
			d.Accept = next.Accept
			d.Decline = next.Decline
			d.FirstToAccept = next.FirstToAccept
			d.TextToOthers = next.TextToOthers
			d.OnNoResponse = r.drafts(next.OnNoResponse)
			d.OnPartialResponse = r.drafts(next.OnPartialResponse)
		}
		drafts = append(drafts, d)
	}
	return drafts
}
