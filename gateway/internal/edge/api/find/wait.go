package find

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

// MaxWait is the longest timeout. A caller that needs more waits again by id.
const MaxWait = 10 * time.Minute

// Waiting are the parameters that hold an answer back.
type Waiting struct {
	Wait    string `query:"wait" enum:"sent,final,reply" doc:"Answer once the carrier has it, once it is final, or once the handset has replied. A failure ends any wait."`
	Timeout string `query:"timeout" default:"30s" doc:"The longest wait, up to 10m. Then the answer has the state of that moment."`
}

// A Wait is [Waiting] once it is read.
type Wait struct {
	Holds   func(*timeline.Message) bool // nil for no wait
	Timeout time.Duration
}

// Read checks the parameters.
func (w Waiting) Read() (Wait, error) {
	var timeout config.Duration
	if timeout.UnmarshalText([]byte(w.Timeout)) != nil || timeout.Duration > MaxWait {
		return Wait{}, problem.Invalid("query.timeout", `write a length of time up to 10m, as in "8s"`)
	}
	switch w.Wait {
	case "sent":
		return Wait{Holds: func(m *timeline.Message) bool { return !m.Backlogged() }, Timeout: timeout.Duration}, nil
	case "final":
		return Wait{Holds: func(m *timeline.Message) bool { return m.State.Final() }, Timeout: timeout.Duration}, nil
	case "reply":
		return Wait{Holds: func(m *timeline.Message) bool { return len(m.Replies) > 0 || m.State.Failed() }, Timeout: timeout.Duration}, nil
	}
	return Wait{}, nil
}

// Await reports whether the time ran out, or the gateway began to stop, first.
func (l *Lookup) Await(ctx context.Context, ids []timeline.ID, w Wait) (timedOut bool) {
	if w.Holds == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	return !l.Engine.Messages.Await(ctx, ids, w.Holds)
}
