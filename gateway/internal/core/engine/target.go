package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/smpp"
)

// maxNodeName bounds what is kept of a name that a request gives.
const maxNodeName = 64

// aim settles which node must send a message, if any.
func (e *Engine) aim(a *account, m *timeline.Envelope) *pdu.Refusal {
	if m.Node = cmp.Or(m.Node, a.Node); m.Node == "" {
		return nil
	}
	m.Node = m.Node[:min(len(m.Node), maxNodeName+1)]
	switch {
	case m.Node != a.Node && !a.ChooseNode:
		return pdu.Refuse(smpp.StatusTLVNotAllowed, "the account may not name a node").In("node")
	case e.peers == nil:
		return pdu.Refuse(smpp.StatusInvalidTLVValue, fmt.Sprintf("there is no node %q; this gateway is no cluster", m.Node)).In("node")
	case !e.peers.Knows(m.Node):
		return pdu.Refuse(smpp.StatusInvalidTLVValue, fmt.Sprintf("there is no node %q", m.Node)).In("node")
	}
	return nil
}

// Want says that messages for a carrier name a node, which should therefore hold one of its binds.
type Want struct {
	Carrier string `json:"carrier"`
	Node    string `json:"node"`
}

// want picks the rule's first carrier that the node can reach, or else the first that any can.
func (e *Engine) want(t *turn, rule *route.Rule, node string) {
	for _, holder := range [...]string{node, ""} {
		for _, target := range rule.Carriers {
			if e.carriers[target.Name].health(t, holder) != route.Down {
				e.shares.want(Want{target.Name, node}, t.clock)
				return
			}
		}
	}
}

// Probe sends a record through the journal and the queue, ahead of every message, and returns once its end is on the disk.
func (e *Engine) Probe(ctx context.Context) (took time.Duration, err error) {
	began, id := time.Now(), timeline.ID(0)
	err = e.commit(ctx, func(now timeline.Time) error {
		r := e.book.New(now)
		e.record(r, now, &timeline.Event{Kind: timeline.KindProbed, Envelope: new(timeline.Envelope)})
		id = r.ID
		return nil
	})
	if err == nil && !e.Await(ctx, []timeline.ID{id}, func(m *timeline.Message) bool { return m.State.Final() }) {
		err = ErrUnsure
	}
	return time.Since(began), err
}

func (e *Engine) passProbes(t *turn, lane *db.Lane) {
	for r := lane.Peek(t.now); r != nil; r = lane.Peek(t.now) {
		e.record(r, t.now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Closed})
	}
}
