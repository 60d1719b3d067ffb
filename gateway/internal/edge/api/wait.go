package api

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

// MaxWait is the longest timeout. A caller that needs more waits again by id.
const MaxWait = 10 * time.Minute

// Waiting are the parameters that hold an answer back.
type Waiting struct {
	Wait    string `query:"wait" enum:"sent,final,reply" doc:"Answer once the carrier has it, once it is final, or once the handset has replied. A failure ends any wait."`
	Timeout string `query:"timeout" default:"30s" doc:"The longest wait, up to 10m. Then the answer has the state of that moment."`
}

type wait struct {
	holds   func(*timeline.Message) bool // nil for no wait
	timeout time.Duration
}

func (w Waiting) read() (wait, error) {
	var timeout config.Duration
	if timeout.UnmarshalText([]byte(w.Timeout)) != nil || timeout.Duration > MaxWait {
		return wait{}, invalid("query.timeout", `write a length of time up to 10m, as in "8s"`)
	}
	switch w.Wait {
	case "sent":
		return wait{func(m *timeline.Message) bool { return !m.Backlogged() }, timeout.Duration}, nil
	case "final":
		return wait{func(m *timeline.Message) bool { return m.State.Final() }, timeout.Duration}, nil
	case "reply":
		return wait{func(m *timeline.Message) bool { return len(m.Replies) > 0 || m.State.Failed() }, timeout.Duration}, nil
	}
	return wait{}, nil
}

// await reports whether the time ran out, or the gateway began to stop, first.
func (a *API) await(ctx context.Context, ids []timeline.ID, w wait) (timedOut bool) {
	if w.holds == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	return !a.Engine.Await(ctx, ids, w.holds)
}
