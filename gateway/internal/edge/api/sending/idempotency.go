package sending

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// requestPath is where another node asks whether this journal has an idempotency key.
const requestPath = "/peer/request"

type keyInput struct {
	Account string `query:"account"`
	Key     string `query:"key"`
}

func (rt *Routes) hasRequest(_ context.Context, in *keyInput) (bool, error) {
	return rt.Engine.Intake.HasRequest(in.Account, in.Key), nil
}

// claimWithin bounds the claim to an idempotency key.
const claimWithin = 5 * time.Second

// JournalForKey returns the journal that must serve an idempotency key: the one that has it, or else the first to claim it.
// The claim comes first, because it stands in for a request that no journal has yet.
func (rt *Routes) JournalForKey(ctx context.Context, account, key string) (peer.Target, error) {
	if rt.Engine.Intake.HasRequest(account, key) {
		return peer.Target{Journal: rt.Peers.Journal}, nil
	}
	claiming, cancel := context.WithTimeout(ctx, claimWithin)
	defer cancel()
	first, err := rt.Peers.Cluster.Claim(claiming, account+"\x00"+key, rt.Peers.Journal)
	if err != nil {
		return peer.Target{}, problem.Unavailable("the cluster cannot tell at present whether this key was used, so nothing was sent; try again shortly")
	}
	question := peer.Call{Method: http.MethodGet, Path: requestPath}.With("account", account).With("key", key)
	has, err := peer.Gather[bool](ctx, rt.Peers, rt.Peers.Journals(), question)
	switch i := slices.Index(has.Answers, true); {
	case err != nil:
		return peer.Target{}, err
	case i >= 0:
		return has.From[i], nil
	case has.Unreachable != nil:
		return peer.Target{}, problem.Unavailable(peer.NotAnswering(has.Unreachable...) + " and may have this key, so nothing was sent; try again shortly")
	default:
		return rt.Peers.Target(first), nil
	}
}

func (rt *Routes) sendElsewhere(ctx context.Context, p peer.Target, in *sendInput) (*sendOutput, error) {
	c := peer.CurrentCall(ctx)
	c.Body = in.RawBody
	c.Header = http.Header{"Idempotency-Key": {in.Key}, request.PinHeader: {in.Pin}}
	r, err := rt.Peers.ExchangeOrGiveUp(ctx, p, c)
	if err != nil {
		return nil, problem.Unavailable(peer.NotAnswering(p) + ", and may have taken the request; repeat it with the same key")
	}
	sent, err := peer.Decode[Sent](r)
	return &sendOutput{Status: r.Status, Replayed: r.Header.Get("Idempotent-Replayed"), Body: sent}, err
}
