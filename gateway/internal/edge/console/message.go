package console

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/index"
)

type messagePage struct {
	index.Message
	Request *sending.Group // if it has a deadline
	Holdups []string       // if it waits for a carrier
	Stages  []stage
	Steps   []step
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
	p := messagePage{Message: m, Stages: stages(m)}
	if !m.RespondBy.IsZero() {
		g, err := get[sending.Group](v, "/v1/groups/"+m.Group, nil)
		if _, gone := errors.AsType[*refusal](err); err == nil {
			p.Request = &g
		} else if !gone { // Elasticsearch keeps a message for longer than the gateway keeps its group
			return err
		}
	}
	if m.State == "queued" {
		status, err := v.status()
		if err != nil {
			return err
		}
		p.Holdups = holdups(status, m.Account)
		if m.Node != "" && status.Nodes != nil && !slices.ContainsFunc(status.Nodes, func(n monitor.NodeStatus) bool { return n.ID == m.Node }) {
			p.Holdups = append(p.Holdups, "Node "+m.Node+" does not answer.")
		}
	}
	p.Steps = messageSteps(m, p.Request, v.zone)
	return render(v, "message", p)
}

// holdups lists what may keep an account's message waiting, and that an operator can see to.
func holdups(status monitor.Status, account string) (all []string) {
	for _, a := range status.Accounts {
		if a.Name == account && a.Hold != "" {
			all = append(all, "Account "+a.Name+" is "+a.Hold+".")
		}
	}
	for _, c := range status.Carriers {
		if state := cmp.Or(c.Hold, c.Health); state != "ready" {
			all = append(all, "Carrier "+c.Name+" is "+state+".")
		}
	}
	return all
}

type groupPage struct {
	sending.Group
	Steps []step
}

func group(v *visit) error {
	g, err := get[sending.Group](v, "/v1/groups/"+url.PathEscape(v.r.PathValue("id")), nil)
	if err != nil {
		return err
	}
	return render(v, "group", groupPage{g, steps(g.Timeline, index.Message{Direction: "watch"}, &g, v.zone)})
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
	var sent, told time.Time
	for _, e := range m.Timeline {
		if e.Event == "sent" {
			sent = e.At
		} else if e.Event == "notified" && e.State == m.State && m.Owner == "none" {
			told = e.At
		}
	}
	all, before := []stage{{Name: "Accepted", Tone: "good", Done: true}}, m.AcceptedAt
	add := func(name, tone string, at time.Time) {
		if at.IsZero() {
			all = append(all, stage{Name: name, Tone: "plain"})
		} else {
			all, before = append(all, stage{name, tone, true, at.Sub(before)}), at
		}
	}
	if !sent.IsZero() || m.FinalAt.IsZero() {
		add("With the carrier", "good", sent)
	}
	if m.FinalAt.IsZero() {
		add("Outcome", "", m.FinalAt)
	} else {
		add(capital(m.State), tone(m.State), m.FinalAt)
	}
	if !told.IsZero() || m.Owner == "application" {
		add("Application told", "good", told)
	}
	return all
}
