package console

import (
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
	"github.com/smsgw/smsgw/index"
)

type messagePage struct {
	index.Message
	Request    *sending.Group // if it has a deadline
	NodeIsAway bool           // that it waits for
	Stages     []stage
	Steps      []step
}

// Open reports whether the page is worth refreshing.
func (p messagePage) Open() bool {
	return p.Owner != "none" || (p.Request != nil && p.Request.Outcome == "pending")
}

func message(v *visit) error {
	m, err := get[index.Message](v, "/v1/messages/"+url.PathEscape(v.r.PathValue("id")), nil)
	if err != nil {
		return err
	}
	story.Tell(&m, v.zone) // the API's words have their times in UTC
	p := messagePage{Message: m, Stages: stages(m)}
	if !m.RespondBy.IsZero() {
		g, err := get[sending.Group](v, "/v1/groups/"+m.Group, nil)
		if _, gone := errors.AsType[*refusal](err); err == nil {
			p.Request = &g
		} else if !gone { // Elasticsearch keeps a message for longer than the gateway keeps its group
			return err
		}
	}
	if m.State == "queued" && m.Node != "" {
		status, err := v.status()
		if err != nil {
			return err
		}
		p.NodeIsAway = status.Nodes != nil && !slices.ContainsFunc(status.Nodes, func(n monitor.NodeStatus) bool { return n.ID == m.Node })
	}
	p.Steps = messageSteps(m, p.Request, v.zone)
	return render(v, "message", p)
}

type groupPage struct {
	sending.Group
	Steps     []step
	RepliesTo map[string][]sending.GroupReply // by message
}

func group(v *visit) error {
	g, err := get[sending.Group](v, "/v1/groups/"+url.PathEscape(v.r.PathValue("id")), nil)
	if err != nil {
		return err
	}
	p := groupPage{Group: g, Steps: steps(g.Timeline, index.Message{Direction: "watch"}, &g, v.zone), RepliesTo: make(map[string][]sending.GroupReply)}
	for _, reply := range g.Replies {
		p.RepliesTo[reply.Message] = append(p.RepliesTo[reply.Message], reply)
	}
	return render(v, "group", p)
}

// A stage is one hand-over of an outbound message.
type stage struct {
	Name, Tone string
	Done       bool
	Took       time.Duration // since the stage before
}

// stages shows at a glance how far a message got, and who had it for how long.
func stages(m index.Message) []stage {
	if m.Direction != "outbound" || m.State == "refused" {
		return nil
	}
	var sent, told, corrected time.Time
	var presumed string // the state that the gateway closed it in
	for _, e := range m.Timeline {
		switch {
		case e.Corrected:
			corrected = e.At
		case e.Event == "sent":
			sent = e.At
		case e.Event == "closed":
			presumed = e.State
		case e.Event == "notified" && e.State == m.State && m.Owner == "none":
			told = e.At
		}
	}
	all, before := []stage{{Name: "Accepted", Tone: "good", Done: true}}, m.AcceptedAt
	add := func(name, tone string, at time.Time) {
		if at.IsZero() {
			all = append(all, stage{Name: name, Tone: "plain"})
		} else {
			all = append(all, stage{name, tone, true, at.Sub(before)})
			before = at
		}
	}
	if !sent.IsZero() || m.FinalAt.IsZero() {
		add("With the carrier", "good", sent)
	}
	switch {
	case m.FinalAt.IsZero():
		add("Outcome", "", m.FinalAt)
	case corrected.IsZero():
		add(capital(m.State), tone(m.State), m.FinalAt)
	default:
		add("Closed as "+presumed, "warn", m.FinalAt)
		add("Reported "+m.State, tone(m.State), corrected)
	}
	if !told.IsZero() || m.Owner == "application" {
		add("Application told", "good", told)
	}
	return all
}
