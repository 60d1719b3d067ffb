package peer

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

// Gathered is what several targets said to one call.
type Gathered[Answer any] struct {
	Answers     []Answer
	From        []Target // of each answer
	Unreachable []Target
}

// Gather asks the targets at once. If any refuses, the first such refusal is the error.
func Gather[Answer any](ctx context.Context, cl *Client, targets []Target, c Call) (g Gathered[Answer], err error) {
	answers := make([]Answer, len(targets))
	errs := make([]error, len(targets))
	var wg sync.WaitGroup
	for i, p := range targets {
		wg.Go(func() { answers[i], errs[i] = Ask[Answer](ctx, cl, p, c) })
	}
	wg.Wait()
	for i, p := range targets {
		switch err := errs[i]; {
		case err == nil:
			g.Answers = append(g.Answers, answers[i])
			g.From = append(g.From, p)
		case IsUnknown(err): // it has left the cluster meanwhile
		case IsUnreachable(err):
			g.Unreachable = append(g.Unreachable, p)
		default:
			return g, err
		}
	}
	if len(g.Answers) == 0 {
		return g, problem.Unavailable("the cluster does not answer")
	}
	return g, nil
}

// GatherAll asks every journal, for an answer that would mislead if any were left out.
func GatherAll[Answer any](ctx context.Context, cl *Client, c Call) (Gathered[Answer], error) {
	g, err := Gather[Answer](ctx, cl, cl.Journals(), c)
	if err == nil && g.Unreachable != nil {
		err = problem.Unavailable(NotAnswering(g.Unreachable...) + ", and this needs every journal; try again shortly")
	}
	return g, err
}

// RequireAll spares an action from being done in part, as far as can be known before.
func (cl *Client) RequireAll(ctx context.Context) ([]Target, error) {
	g, err := GatherAll[bool](ctx, cl, Call{Method: http.MethodGet, Path: herePath})
	return g.From, err
}

// NotAnswering says who is away, or gives "" if nobody is.
func NotAnswering(away ...Target) string {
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
