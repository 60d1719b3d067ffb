package sending

import (
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
)

// Intervention is the end of a wait, or the cancelling of messages, that somebody asked for.
type Intervention struct {
	At       time.Time `json:"at"`
	Action   string    `json:"action" enum:"acknowledged,cancelled"`
	Group    string    `json:"group" doc:"This group, or the follow-up that it reached."`
	Reason   string    `json:"reason,omitempty" doc:"For a wait: whether an operator or the account asked."`
	Messages int       `json:"messages,omitempty" doc:"How many were cancelled. Without it, a wait was ended."`
}

// addInterventions adds what has been done to a group and its follow-ups, and what still can be.
func (rt *Routes) addInterventions(ctx context.Context, g *Group, id timeline.ID, messages []*timeline.Message) error {
	cancelled := Intervention{Action: timeline.Cancelled.String(), Group: id.String()}
	var latest timeline.Time
	for _, m := range messages {
		g.CanCancel = g.CanCancel || m.Amendable()
		if m.State == timeline.Cancelled {
			cancelled.Messages++
			latest = max(latest, m.FinalAt)
		}
	}
	followUps, err := rt.addEndOfWait(g, id)
	if err != nil {
		return err
	}
	if cancelled.Messages > 0 {
		cancelled.At = latest.UTC()
		g.Interventions = append(g.Interventions, cancelled)
	}
	for _, followUp := range followUps {
		messages, err := rt.messagesOf(ctx, g.Account, followUp)
		if err == nil {
			err = rt.addInterventions(ctx, g, followUp, messages)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addEndOfWait does so for one group's watch, and returns its follow-ups.
func (rt *Routes) addEndOfWait(g *Group, id timeline.ID) (followUps []timeline.ID, err error) {
	watch, err := rt.Engine.Messages.Inspect(g.Account, id.Watch())
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case watch.State == timeline.Awaiting:
		g.CanAcknowledge, g.CanCancel = true, true
	case watch.Tally.Outcome == timeline.Acknowledged || watch.Tally.Outcome == timeline.CalledOff:
		events, err := rt.Messages.Search.Timeline(watch.ID)
		for _, e := range events {
			if e.Event == timeline.KindConcluded.String() {
				g.Interventions = append(g.Interventions, Intervention{At: e.At, Action: e.State, Group: id.String(), Reason: e.Reason})
			}
		}
		return nil, err
	}
	return watch.Tally.FollowUps, nil
}
