package accounting

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
)

// Acknowledged is the answer to an operator who has taken note of what repairs have lost.
type Acknowledged struct {
	Losses int `json:"losses" doc:"How many are no longer reported."`
}

func (rt *Routes) registerVerify(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "verify", Method: http.MethodPost, Path: "/v1/verify", Summary: "Read everything that is stored, and recount the ledger (admins only)",
	}, rt.verify)
	huma.Register(api, huma.Operation{
		OperationID: "acknowledge-losses", Method: http.MethodPost, Path: "/v1/losses/acknowledge", Summary: "Stop reporting what repairs have lost so far (admins only)",
	}, rt.acknowledge)
}

func (rt *Routes) verify(ctx context.Context, _ *struct{}) (*endpoint.Output[Ledger], error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	}
	if rt.Peers.Spans() {
		answer, err := rt.ledgerAll(ctx)
		answer.Body.Unchecked = rt.Peers.Cluster.View().Down()
		return answer, err
	}
	if err := rt.Integrity.Verify(ctx); err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	l, err := ledger.Recount(ctx, rt.DB)
	if err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	answer := showLedger(l)
	shown := &answer.Body
	shown.Damage = rt.Integrity.Report(rt.Peers.Self())
	if shown.Balances, err = recountBalances(rt.Engine.Shared.Documents(), l.Charges); err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	shown.Balanced = shown.Balanced && shown.Damage == nil && shown.Disagreeing() == nil
	return answer, nil
}

func (rt *Routes) acknowledge(ctx context.Context, _ *struct{}) (*endpoint.Output[Acknowledged], error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	}
	answer := new(endpoint.Output[Acknowledged])
	if rt.Peers.Spans() {
		g, err := peer.GatherAll[Acknowledged](ctx, rt.Peers, peer.CurrentCall(ctx))
		for _, each := range g.Answers {
			answer.Body.Losses += each.Losses
		}
		return answer, err
	}
	n, err := rt.Integrity.Acknowledge()
	if err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	answer.Body.Losses = n
	return answer, nil
}
