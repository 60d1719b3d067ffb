package sending

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
	"github.com/smsgw/smsgw/index"
)

// maxReplies is how many of a recipient's replies a group shows, beside those that counted.
const maxReplies = 10

// GroupReply is a handset's reply to one of a group's messages.
type GroupReply struct {
	ID       string    `json:"id"`
	Message  string    `json:"message" doc:"The one that it answers."`
	At       time.Time `json:"at"`
	Text     string    `json:"text,omitempty" doc:"Left out if it is hidden or no longer kept."`
	CountsAs string    `json:"counts_as" enum:"accepted,declined,none"`
	Why      string    `json:"why" doc:"In plain words, for people."`
}

// countedReplies returns the verdict of each reply that a watch has counted, by the reply's id.
func countedReplies(watch []index.Event) map[string]timeline.Verdict {
	counted := make(map[string]timeline.Verdict)
	for _, e := range watch {
		for _, v := range [...]timeline.Verdict{timeline.Accepts, timeline.Declines} {
			if e.Event == timeline.KindAnswered.String() && e.State == v.String() {
				counted[e.Message] = v
			}
		}
	}
	return counted
}

// replies returns those to one message, and where its handset stands. The watch is empty if the request has no deadline.
func (rt *Routes) replies(ctx context.Context, m, watch *timeline.Message, counted map[string]timeline.Verdict) (all []GroupReply, answer timeline.Answer, err error) {
	for i, id := range m.Replies {
		a := story.Answering{Question: watch.Question, Counted: counted[id.String()], Before: answer.Verdict}
		if i >= maxReplies && a.Counted == timeline.Silent {
			continue
		}
		reply, _, err := rt.Messages.Search.Get(ctx, id)
		if err != nil {
			return nil, answer, err
		}
		a.OptedOut = slices.ContainsFunc(reply.Timeline, func(e index.Event) bool { return e.State == timeline.OptedOut.String() })
		a.Late = watch.FinalAt != 0 && id.Time() > watch.FinalAt
		if watch.Tally == nil && answer.Verdict != timeline.Accepts {
			a.Counted = timeline.Accepts
			if a.OptedOut {
				a.Counted = timeline.Declines
			}
		}
		if a.Counted != timeline.Silent {
			answer = timeline.Answer{Verdict: a.Counted, Reply: id, At: id.Time()}
		}
		if access.HidesText(ctx) {
			reply.DropText()
		}
		all = append(all, GroupReply{ID: id.String(), Message: m.ID.String(), At: id.Time().UTC(), Text: reply.Text, CountsAs: a.Counted.String(), Why: a.Why()})
	}
	if watch.Tally != nil && m.Place > 0 && m.Place <= len(watch.Tally.Answers) {
		answer = watch.Tally.Answers[m.Place-1]
	}
	return all, answer, nil
}
