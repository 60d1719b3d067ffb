package find

import (
	"context"
	"net/http"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/index"
)

// askAgainAfter is the pause before a wait that was cut off goes on.
const askAgainAfter = 200 * time.Millisecond

// MessageOutput is an answer with one message.
type MessageOutput = endpoint.Output[index.Message]

// MessageParameter names a message in a path.
type MessageParameter struct {
	ID string `path:"id" doc:"The id of a message, or of one of its parts."`
}

func (rt *Routes) getMessage(ctx context.Context, in *struct {
	MessageParameter
	Waiting
}) (*MessageOutput, error) {
	wait, err := in.Read()
	if err != nil {
		return nil, err
	}
	id := endpoint.ParseID(in.ID)
	if wait.Holds != nil && rt.Peers.Spans() && id != 0 && id.Journal() != rt.Peers.Journal {
		m, err := rt.awaitElsewhere(ctx, rt.Peers.Target(id.Journal()), wait)
		return &MessageOutput{Body: m}, err
	}
	m, err := rt.Messages.Get(ctx, in.ID)
	if err == nil && wait.Holds != nil {
		if rt.Messages.Await(ctx, []timeline.ID{id}, wait) && rt.Peers.Asked && ctx.Err() != nil {
			return nil, problem.Unavailable("the journal is leaving this node") // the node that asks goes on at the next host
		}
		m, err = rt.Messages.Get(context.WithoutCancel(ctx), in.ID)
	}
	return &MessageOutput{Body: m}, err
}

// awaitElsewhere waits for a message of another journal, through any change of its host.
func (rt *Routes) awaitElsewhere(ctx context.Context, p peer.Target, w Wait) (index.Message, error) {
	c := peer.CurrentCall(ctx)
	waiting, cancel := context.WithTimeout(ctx, w.Timeout) // a new host would begin the timeout anew
	defer cancel()
	for waiting.Err() == nil {
		r, err := rt.Peers.Exchange(waiting, p, c)
		if peer.IsUnknown(err) {
			break
		} else if err == nil && r.Status != http.StatusServiceUnavailable {
			return peer.Decode[index.Message](r)
		}
		sleep.For(waiting, askAgainAfter)
	}
	c.Query = nil
	m, err := peer.Ask[index.Message](context.WithoutCancel(ctx), rt.Peers, p, c) // as it stands, even if this node has begun to stop
	if peer.IsUnknown(err) {
		return m, errNoMessage()
	} else if peer.IsUnreachable(err) {
		return m, problem.Unavailable(peer.NotAnswering(p) + "; try again shortly")
	}
	return m, err
}
