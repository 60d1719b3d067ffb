package api

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// spans reports whether an answer must cover other journals than this one.
func (a *API) spans() bool { return a.Cluster != nil && !a.forPeers }

// self names this node. A single gateway has no name.
func (a *API) self() string {
	if a.Cluster == nil {
		return ""
	}
	return a.Cluster.View().Self
}

// journals returns them all, with this one first.
func (a *API) journals() []party {
	view := a.Cluster.View()
	all := []party{{journal: a.Journal, node: view.Self}}
	for _, j := range view.Journals {
		if j.Number != a.Journal {
			all = append(all, party{journal: j.Number, node: j.Home})
		}
	}
	return all
}

// journal returns one of [API.journals], or a party that may be unknown.
func (a *API) journal(number uint16) party {
	for _, p := range a.journals() {
		if p.journal == number {
			return p
		}
	}
	return party{journal: number}
}

// nodes returns those that may hold connections.
func (a *API) nodes() (live []party) {
	for _, n := range a.Cluster.View().Nodes {
		if n.State != nodes.Down {
			live = append(live, party{n.Journal, n.ID, true})
		}
	}
	return live
}

// gathered is what several parties said to one call.
type gathered[Answer any] struct {
	answers []Answer
	from    []party // of each answer
	away    []party
}

// gather asks the parties at once. If any refuses, the first such refusal is the error.
func gather[Answer any](ctx context.Context, a *API, parties []party, c call) (g gathered[Answer], err error) {
	answers, errs := make([]Answer, len(parties)), make([]error, len(parties))
	var wg sync.WaitGroup
	for i, p := range parties {
		wg.Go(func() { answers[i], errs[i] = ask[Answer](ctx, a, p, c) })
	}
	wg.Wait()
	for i, p := range parties {
		switch err := errs[i]; {
		case err == nil:
			g.answers, g.from = append(g.answers, answers[i]), append(g.from, p)
		case isUnknown(err): // it has left the cluster meanwhile
		case isAway(err):
			g.away = append(g.away, p)
		default:
			return g, err
		}
	}
	if len(g.answers) == 0 {
		return g, unavailable("the cluster does not answer")
	}
	return g, nil
}

// gatherAll asks every journal, for an answer that would mislead if any were left out.
func gatherAll[Answer any](ctx context.Context, a *API, c call) (gathered[Answer], error) {
	g, err := gather[Answer](ctx, a, a.journals(), c)
	if err == nil && g.away != nil {
		err = unavailable(silence(g.away...) + ", and this needs every journal; try again shortly")
	}
	return g, err
}

// allHere spares an action from being done in part, as far as can be known before.
func (a *API) allHere(ctx context.Context) ([]party, error) {
	g, err := gatherAll[bool](ctx, a, call{method: http.MethodGet, path: herePath})
	return g.from, err
}

// silence says who is away, or gives "" if nobody is.
func silence(away ...party) string {
	var names []string
	for _, p := range away {
		names = append(names, p.String())
	}
	switch len(names) {
	case 0:
		return ""
	case 1:
		return names[0] + " does not answer"
	default:
		return strings.Join(names, " and ") + " do not answer"
	}
}

// Partial is on an answer that is worth giving without all of a cluster.
type Partial struct {
	Incomplete string `json:"incomplete,omitempty" doc:"Present if part of the cluster is left out of this answer: which part."`
}
