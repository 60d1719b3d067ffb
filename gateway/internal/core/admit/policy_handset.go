package admit

import (
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/join"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/recent"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// textSumFrom is the first format in which a message keeps the checksum of its text, which itself may be dropped.
	textSumFrom = 2
	// splitText stands for any text that an application cut into segments, since the first of them does not tell the rest.
	splitText = 0
)

// HandsetLimits is the policy of an account's recipient_limit and repeat_period. It is used only in transactions.
//
// Its counts are in memory. They are not stored, since the messages themselves are: a start recalls them from those.
type HandsetLimits struct {
	accounts map[string]*handsetWindows // of those that have either setting
}

type handsetWindows struct {
	messages recent.Window // by handset
	texts    recent.Window // by handset, sender and text
}

// windows returns an account's, without what is too old to count.
func (p *HandsetLimits) windows(a *settings.Account, now timeline.Time) *handsetWindows {
	w := p.accounts[a.Name]
	if w == nil {
		if p.accounts == nil {
			p.accounts = make(map[string]*handsetWindows)
		}
		w = new(handsetWindows)
		p.accounts[a.Name] = w
	}
	w.messages.Expire(now.Add(-a.RecipientPeriod))
	w.texts.Expire(now.Add(-a.RepeatPeriod))
	return w
}

// Check implements [Policy].
func (p *HandsetLimits) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	a := r.Account
	if !a.LimitsHandsets() || r.Replaces != nil {
		return nil
	}
	w := p.windows(a, tx.Now())
	var earlier map[recent.Key]int // in this request, whose messages all say the same
	if len(r.Messages) > 1 {
		earlier = make(map[recent.Key]int, len(r.Messages))
	}
	var sum uint32
	for _, m := range r.Open {
		handset := recent.HandsetKey(r.destination(m).Digits)
		if a.RepeatPeriod > 0 {
			if sum == splitText {
				sum = textSum(m.From, r.wholeText(m))
			}
			m.textSum = sum
			r.Refuse(m, w.checkRepeat(r, m, handset, earlier[handset]))
		}
		if m.Refusal == nil && !r.Joins && a.RecipientLimit > 0 && w.messages.Count(handset)+earlier[handset] >= a.RecipientLimit {
			r.Refuse(m, refusal.New(refusal.RecipientLimit,
				fmt.Sprintf("the handset has had the account's limit of %d within %s", a.RecipientLimit, shortDuration(a.RecipientPeriod))))
		}
		if m.Refusal == nil && earlier != nil {
			earlier[handset]++
		}
	}
	return nil
}

// checkRepeat lets a split message that may turn out to be a repeat wait for its segments, and refuses the last if it does.
func (w *handsetWindows) checkRepeat(r *Request, m *Message, handset recent.Key, earlier int) *refusal.Refusal {
	seen := w.texts.Count(handset.WithText(m.textSum))+earlier > 0
	if m.textSum == splitText {
		m.mayRepeat = seen && !r.Joins
		return nil
	}
	if !seen || (r.Joins && !r.joined.Amendable()) { // half a message is worse than a repeat
		return nil
	}
	return refusal.New(refusal.Repeated, "the handset has had this text from this sender within "+shortDuration(r.Account.RepeatPeriod))
}

// Charge implements [Policy].
func (p *HandsetLimits) Charge(tx *db.Tx, r *Request) {
	a := r.Account
	if !a.LimitsHandsets() || r.Replaces != nil {
		return
	}
	w := p.windows(a, tx.Now())
	for _, m := range r.Open {
		handset := recent.HandsetKey(r.destination(m).Digits)
		if a.RecipientLimit > 0 && !r.Joins {
			w.messages.Add(recent.Send{Key: handset, At: tx.Now()})
		}
		if a.RepeatPeriod > 0 && (!r.Joins || m.textSum != splitText) {
			w.texts.Add(recent.Send{Key: handset.WithText(m.textSum), At: tx.Now()})
		}
		if tx.Format() >= textSumFrom {
			m.TextSum = m.textSum
		}
	}
}

// wholeText returns all that a message says, or nil while it lacks a segment.
func (r *Request) wholeText(m *Message) []timeline.Content {
	switch {
	case m.Total <= 1:
		return []timeline.Content{m.Content}
	case !r.Joins || r.joined.Units+1 < int(m.Total):
		return nil
	}
	contents := make([]timeline.Content, m.Total)
	for i, s := range r.joined.Segments {
		contents[i] = s.Content
	}
	contents[m.Seq-1] = m.Content
	return contents
}

// textSum is the same for a text in any alphabet, and however it was cut. It is splitText only for no contents.
func textSum(from timeline.Address, contents []timeline.Content) uint32 {
	if contents == nil {
		return splitText
	}
	words, octets := content.Decode(contents)
	sum := xxhash.Sum64String(from.Key())*31 + xxhash.Sum64String(words)
	if octets != nil {
		sum += xxhash.Sum64(octets)*31 + xxhash.Sum64(contents[0].Header)
	}
	return max(uint32(sum), splitText+1)
}

// awaitSegments keeps a message that has just been accepted from leaving before it is known to be no repeat.
func awaitSegments(tx *db.Tx, r *db.Record) {
	if r.State == timeline.Queued && r.JoinBy != 0 && join.MayRecut(tx) {
		tx.Record(r, timeline.Event{Kind: timeline.KindJoining, Reason: "it may be a repeat, which only its last part can tell"})
	}
}

// closeRepeat ends the message, if any, whose last segment was refused as a repeat.
func closeRepeat(tx *db.Tx, r *db.Record, why *refusal.Refusal) {
	if r != nil && why != nil && why.Code == refusal.Repeated {
		tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Refused, Refusal: string(why.Code), Reason: why.Reason})
	}
}

// shortDuration writes 10m for 10m0s, and 1h for 1h0m0s.
func shortDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
