package api

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
	"github.com/smsgw/smsgw/smpp"
)

// Status is how the gateway stands.
type Status struct {
	Accepting bool            `json:"accepting" doc:"Whether new messages are taken."`
	DiskFree  int64           `json:"disk_free"`
	Carriers  []CarrierStatus `json:"carriers"`
	Accounts  []AccountStatus `json:"accounts"`
	Nodes     []NodeStatus    `json:"nodes,omitempty" doc:"In a cluster, where accepting and disk_free above are those of the node that answers."`
	Partial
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
}

// Link is how one of a carrier's binds stands.
type Link struct {
	smppout.BindState
	Node          string       `json:"node,omitempty" doc:"In a cluster: the one that holds it."`
	Limit         engine.Limit `json:"limit" enum:"down,paused,failing,throttling,window,rate,idle,receiver" doc:"What keeps it from sending more now. An idle one has nothing to send."`
	InFlight      int          `json:"in_flight"`
	Window        int          `json:"window" doc:"As it is now; throttling narrows it for a while."`
	LastRefusal   string       `json:"last_refusal,omitempty" doc:"Why a part last failed to get through."`
	LastRefusalAt time.Time    `json:"last_refusal_at,omitzero"`
}

// AccountStatus is how one account stands.
type AccountStatus struct {
	Name    string `json:"name"`
	Backlog int64  `json:"backlog" doc:"Messages that wait for a carrier."`
	Binds   int    `json:"binds"`
	Hold    string `json:"hold,omitempty" enum:"paused"`
}

func (a *API) addStatus(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-status", Method: http.MethodGet, Path: "/v1/status", Summary: "Get the state of carriers and accounts (operators only)",
	}, func(ctx context.Context, _ *struct{}) (*struct{ Body Status }, error) {
		if err := operator(ctx); err != nil {
			return nil, err
		} else if a.spans() {
			g, err := gather[standing](ctx, a, a.journals(), callOf(ctx).at(standingPath))
			if err != nil {
				return nil, err
			}
			return &struct{ Body Status }{mergeStatus(g)}, nil
		}
		return &struct{ Body Status }{a.Status()}, nil
	})
}

// Status returns how the gateway stands or, in a cluster, this journal and this node.
func (a *API) Status() Status { return a.show(a.Engine.Status()) }

func (a *API) show(now engine.Status) Status {
	status := Status{Accepting: now.Accepting, DiskFree: a.Folder.Free()}
	for _, c := range now.Carriers {
		status.Carriers = append(status.Carriers, CarrierStatus{c.Name, c.Health.String(), c.InFlight, a.links(c), string(c.Hold)})
	}
	for _, account := range now.Accounts {
		status.Accounts = append(status.Accounts, AccountStatus{account.Name, account.Backlog, a.Apps.Binds(account.Name), string(account.Hold)})
	}
	return status
}

func (a *API) links(c engine.CarrierStatus) []Link {
	links, node := []Link{}, a.self()
	for _, bind := range a.Carriers.Binds(c.Name) {
		bind.ID = a.bindID(bind.ID)
		link, now := Link{BindState: bind, Node: node, Limit: engine.LimitDown}, c.Links[bind.Number-1]
		if bind.Mode != smpp.Receiver.String() {
			link.Limit, link.InFlight, link.Window = cmp.Or(now.Limit, engine.LimitDown), now.InFlight, now.Window
			link.LastRefusal, link.LastRefusalAt = now.Trouble.Reason, now.Trouble.At.UTC()
		} else if bind.Bound {
			link.Limit = engine.LimitReceiver
		}
		links = append(links, link)
	}
	return links
}

// ready tells a load balancer whether a message would be taken. It would with every carrier down, to wait for one.
func (a *API) ready(w http.ResponseWriter, _ *http.Request) {
	if !a.Engine.Status().Accepting {
		Problem(w, http.StatusServiceUnavailable, "new messages are refused: the disk is full or failing, or the gateway is stopping")
		return
	}
	_, _ = io.WriteString(w, "ok\n") // the caller has gone
}

// health speaks of the gateway alone. A carrier that is down is no reason to restart it.
func (a *API) health(w http.ResponseWriter, _ *http.Request) {
	if !a.Engine.Status().Writable {
		Problem(w, http.StatusServiceUnavailable, "the journal cannot be written")
		return
	}
	_, _ = io.WriteString(w, "ok\n") // the caller has gone
}
