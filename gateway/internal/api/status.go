package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/carriers"
)

// Status is how the gateway stands.
type Status struct {
	Accepting bool            `json:"accepting" doc:"Whether new messages are taken."`
	DiskFree  int64           `json:"disk_free"`
	Carriers  []CarrierStatus `json:"carriers"`
	Accounts  []AccountStatus `json:"accounts"`
}

// CarrierStatus is how one carrier stands.
type CarrierStatus struct {
	Name     string               `json:"name"`
	Health   string               `json:"health" enum:"ready,busy,slowed,failing,down"`
	InFlight int                  `json:"in_flight"`
	Binds    []carriers.BindState `json:"binds"`
}

// AccountStatus is how one account stands.
type AccountStatus struct {
	Name    string `json:"name"`
	Backlog int64  `json:"backlog" doc:"Messages that wait for a carrier."`
	Binds   int    `json:"binds"`
}

func (a *API) addStatus(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-status", Method: http.MethodGet, Path: "/v1/status", Summary: "Get the state of carriers and accounts (operators only)",
	}, func(ctx context.Context, _ *struct{}) (*struct{ Body Status }, error) {
		if err := operator(ctx); err != nil {
			return nil, err
		}
		return &struct{ Body Status }{a.Status()}, nil
	})
}

// Status returns how the gateway stands.
func (a *API) Status() Status {
	now := a.Engine.Status()
	status := Status{Accepting: now.Accepting, DiskFree: a.Folder.Free()}
	for _, c := range now.Carriers {
		status.Carriers = append(status.Carriers, CarrierStatus{c.Name, c.Health.String(), c.InFlight, a.Carriers.Binds(c.Name)})
	}
	for _, account := range now.Accounts {
		status.Accounts = append(status.Accounts, AccountStatus{account.Name, account.Backlog, a.Apps.Binds(account.Name)})
	}
	return status
}

// health speaks of the gateway alone. A carrier that is down is no reason to restart it.
func (a *API) health(w http.ResponseWriter, _ *http.Request) {
	if !a.Engine.Status().Writable {
		Problem(w, http.StatusServiceUnavailable, "the journal cannot be written")
		return
	}
	_, _ = io.WriteString(w, "ok\n") // the caller has gone
}
