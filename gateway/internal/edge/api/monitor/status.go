package monitor

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/binds"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
	"github.com/smsgw/smsgw/smpp"
)

// Status is how the gateway stands.
type Status struct {
	Accepting bool               `json:"accepting" doc:"Whether new messages are taken."`
	DiskFree  int64              `json:"disk_free"`
	Carriers  []CarrierStatus    `json:"carriers"`
	Accounts  []AccountStatus    `json:"accounts"`
	Nodes     []NodeStatus       `json:"nodes,omitempty" doc:"In a cluster, where accepting and disk_free above are those of the node that answers."`
	Damage    []integrity.Damage `json:"damage,omitempty" doc:"For each data folder with damaged files, or with a loss that nobody has acknowledged."`

	SettingsProblems []string `json:"settings_problems,omitempty" doc:"What is not in force because the configuration file and the objects made at run time do not fit."`
	peer.Partial
}

// NodeStatus is how one node of a cluster stands.
type NodeStatus struct {
	ID        string `json:"id"`
	Accepting bool   `json:"accepting"`
	DiskFree  int64  `json:"disk_free"`
}

// CarrierStatus is how one carrier stands.
type CarrierStatus struct {
	Name     string `json:"name"`
	Health   string `json:"health" enum:"ready,busy,slowed,failing,down"`
	InFlight int    `json:"in_flight"`
	Binds    []Link `json:"binds"`
	Hold     string `json:"hold,omitempty" enum:"paused,draining"`

	HeldBy      string    `json:"held_by,omitempty" doc:"The operator who paused or drained it."`
	HeldSince   time.Time `json:"held_since,omitzero"`
	Since       time.Time `json:"since,omitzero" doc:"If it is down or failing: since when, as far as this run of the gateway knows."`
	Reason      string    `json:"reason,omitempty" doc:"And why."`
	Waiting     int       `json:"waiting,omitempty" doc:"If it is down, failing or held: the queued messages that wait for it."`
	WaitingMore bool      `json:"waiting_more,omitempty" doc:"More may wait than were counted. The accounts' backlogs are exact."`

	PassedOver []route.PassedOver `json:"passed_over,omitempty" doc:"The countries to which it delivers too little."`
}

// Link is how one of a carrier's binds stands.
type Link struct {
	pool.BindState
	Node          string         `json:"node,omitempty" doc:"In a cluster: the one that holds it."`
	Limit         dispatch.Limit `json:"limit" enum:"down,paused,failing,throttling,window,rate,idle,receiver" doc:"What keeps it from sending more now. An idle one has nothing to send."`
	InFlight      int            `json:"in_flight"`
	Window        int            `json:"window" doc:"As it is now; throttling narrows it for a while."`
	LastRefusal   string         `json:"last_refusal,omitempty" doc:"Why a part last failed to get through."`
	LastRefusalAt time.Time      `json:"last_refusal_at,omitzero"`
}

// AccountStatus is how one account stands.
type AccountStatus struct {
	Name    string `json:"name"`
	Backlog int64  `json:"backlog" doc:"Messages that wait for a carrier."`
	Binds   int    `json:"binds"`
	Hold    string `json:"hold,omitempty" enum:"paused"`
	Removed bool   `json:"removed,omitempty" doc:"It is no longer configured, and is listed while it has a backlog, is owed a notice or is paused."`
}

func (rt *Routes) registerStatus(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-status", Method: http.MethodGet, Path: "/v1/status", Summary: "Get the state of carriers and accounts (operators only)",
	}, func(ctx context.Context, _ *struct{}) (*endpoint.Output[Status], error) {
		status, err := rt.status(ctx)
		return &endpoint.Output[Status]{Body: status}, err
	})
}

// status returns how the whole gateway stands, to an operator.
func (rt *Routes) status(ctx context.Context) (status Status, err error) {
	if err := access.RequireOperator(ctx); err != nil {
		return status, err
	}
	if rt.Peers.Spans() {
		g, err := peer.Gather[journalStatus](ctx, rt.Peers, rt.Peers.Journals(), peer.Call{Method: http.MethodGet, Path: statusPath})
		if err != nil {
			return status, err
		}
		status = mergeStatus(g)
	} else {
		status = rt.localStatus()
		rt.countWaiting(ctx, status.Carriers)
	}
	for i := range status.Carriers {
		status.Carriers[i].explainOutage()
	}
	return status, nil
}

// localStatus returns how the gateway stands or, in a cluster, this journal and this node.
func (rt *Routes) localStatus() Status { return rt.describe(rt.Engine.Status()) }

func (rt *Routes) describe(now engine.Status) Status {
	status := Status{Accepting: now.Accepting, DiskFree: rt.Folder.Free(), Damage: rt.Integrity.Report(rt.Peers.Self())}
	status.SettingsProblems = rt.Engine.Settings().Objects.Problems()
	for _, c := range now.Carriers {
		status.Carriers = append(status.Carriers, CarrierStatus{
			Name: c.Name, Health: c.Health.String(), InFlight: c.InFlight, Binds: rt.links(c), PassedOver: c.PassedOver,
			Hold: string(c.Hold), HeldBy: c.By, HeldSince: c.Since.UTC(), Since: c.FailingSince.UTC(),
		})
	}
	for _, account := range now.Accounts {
		status.Accounts = append(status.Accounts, AccountStatus{
			Name: account.Name, Backlog: account.Backlog, Binds: rt.Apps.Binds(account.Name), Hold: string(account.Hold), Removed: account.Removed,
		})
	}
	return status
}

func (rt *Routes) links(c dispatch.CarrierStatus) []Link {
	links := []Link{}
	node := rt.Peers.Self()
	for _, bind := range rt.Carriers.Binds(c.Name) {
		bind.ID = binds.ClusterID(rt.Peers, bind.ID)
		link := Link{BindState: bind, Node: node, Limit: dispatch.LimitDown}
		now := c.Links[bind.Number-1]
		if bind.Mode != smpp.Receiver.String() {
			link.Limit = cmp.Or(now.Limit, dispatch.LimitDown)
			link.InFlight = now.InFlight
			link.Window = now.Window
			link.LastRefusal = now.Trouble.Reason
			link.LastRefusalAt = now.Trouble.At.UTC()
		} else if bind.Bound {
			link.Limit = dispatch.LimitReceiver
		}
		links = append(links, link)
	}
	return links
}
