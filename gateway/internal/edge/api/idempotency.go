package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// claimWithin bounds the claim to an idempotency key.
const claimWithin = 5 * time.Second

// keeper returns the journal that must serve an idempotency key: the one that has it, or else the first to claim it.
// The claim comes first, because it stands in for a request that no journal has yet.
func (a *API) keeper(ctx context.Context, account, key string) (party, error) {
	if a.Engine.HasRequest(account, key) {
		return party{journal: a.Journal}, nil
	}
	claiming, cancel := context.WithTimeout(ctx, claimWithin)
	defer cancel()
	first, err := a.Cluster.Claim(claiming, account+"\x00"+key, a.Journal)
	if err != nil {
		return party{}, unavailable("the cluster cannot tell at present whether this key was used, so nothing was sent; try again shortly")
	}
	question := call{method: http.MethodGet, path: requestPath}.with("account", account).with("key", key)
	has, err := gather[bool](ctx, a, a.journals(), question)
	switch i := slices.Index(has.answers, true); {
	case err != nil:
		return party{}, err
	case i >= 0:
		return has.from[i], nil
	case has.away != nil:
		return party{}, unavailable(silence(has.away...) + " and may have this key, so nothing was sent; try again shortly")
	default:
		return a.journal(first), nil
	}
}

func (a *API) sendElsewhere(ctx context.Context, p party, in *sendInput) (*sendOutput, error) {
	c := callOf(ctx)
	c.body, c.header = in.RawBody, http.Header{"Idempotency-Key": {in.Key}, request.PinHeader: {in.Pin}}
	r, err := a.promptly(ctx, p, c)
	if err != nil {
		return nil, unavailable(silence(p) + ", and may have taken the request; repeat it with the same key")
	}
	sent, err := decode[Sent](r)
	return &sendOutput{r.status, r.header.Get("Idempotent-Replayed"), sent}, err
}
