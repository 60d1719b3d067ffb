package keys

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

// ownerPath is where another node asks what this one knows of an owner.
const ownerPath = "/peer/key-owner"

type ownerInput struct {
	Name     string `query:"name"`
	Operator bool   `query:"operator"`
}

// An OwnerReport is what one node knows of an owner.
type OwnerReport struct {
	Known bool                 `json:"known"`
	Uses  map[string]time.Time `json:"uses"` // by the key's id
}

func (rt *Routes) registerForPeers(api huma.API) {
	peer.Register(api, http.MethodGet, ownerPath, func(_ context.Context, in *ownerInput) (OwnerReport, error) {
		owner := apikey.Owner{Name: in.Name, Operator: in.Operator}
		report := OwnerReport{Known: rt.Verifier.Has(owner), Uses: make(map[string]time.Time)}
		for _, k := range rt.Verifier.Keys(owner) {
			report.Uses[k.ID] = k.LastUse()
		}
		return report, nil
	})
}

func askNodes(ctx context.Context, peers *peer.Client, o apikey.Owner) (peer.Gathered[OwnerReport], error) {
	call := peer.Call{Method: http.MethodGet, Path: ownerPath}.With("name", o.Name).With("operator", strconv.FormatBool(o.Operator))
	return peer.Gather[OwnerReport](ctx, peers, peers.Nodes(), call)
}

// addOtherNodesUses brings in the uses that are not stored yet.
func (rt *Routes) addOtherNodesUses(ctx context.Context, o apikey.Owner, list *Keys) error {
	reports, err := askNodes(ctx, rt.Peers, o)
	for _, report := range reports.Answers {
		for i, k := range list.Keys {
			if used := report.Uses[k.ID]; used.After(k.LastUsedAt) {
				list.Keys[i].LastUsedAt = used
			}
		}
	}
	list.Incomplete = peer.NotAnswering(reports.Unreachable...)
	return err
}

// NoNodeHas reports whether every node of the cluster has answered that it lacks an owner.
func NoNodeHas(ctx context.Context, c peer.Cluster, o apikey.Owner) bool {
	reports, err := askNodes(ctx, &peer.Client{Cluster: c}, o)
	known := slices.ContainsFunc(reports.Answers, func(r OwnerReport) bool { return r.Known })
	return err == nil && !known && len(reports.Answers) == len(c.View().Nodes)
}
