// Package binds serves the SMPP connections and their latest PDUs, to operators.
//
// They belong to a node, not to a journal, and are kept only in its memory.
package binds

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
)

// Routes holds what they need.
type Routes struct {
	Captures *capture.Store
	Peers    *peer.Client
	Log      *slog.Logger
}

const pcapType = "application/vnd.tcpdump.pcap"

// Binds is one page of the SMPP connections that are open or have lately ended.
type Binds struct {
	Binds  []capture.Connection `json:"binds" nullable:"false"`
	Cursor string               `json:"cursor,omitempty" doc:"Present when there are more."`
	peer.Partial
}

// Capture is the latest PDUs of one connection.
type Capture struct {
	Bind capture.Connection `json:"bind"`
	PDUs []capture.PDU      `json:"pdus" nullable:"false" doc:"Oldest first."`
}

// BindParameter names a connection in a path.
type BindParameter struct {
	ID uint64 `path:"id"`
}

type bindsInput struct {
	Side   string `query:"side" enum:"application,carrier"`
	Name   string `query:"name" maxLength:"64" doc:"Of the account or the carrier."`
	State  string `query:"state" enum:"binding,bound,closed,refused"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Cursor uint64 `query:"cursor" doc:"From the page before."`
}

type pcapOutput struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-binds", Method: http.MethodGet, Path: "/v1/binds", Summary: "List SMPP connections, newest first (operators only)",
	}, rt.listBinds)
	huma.Register(api, huma.Operation{
		OperationID: "get-pdus", Method: http.MethodGet, Path: "/v1/binds/{id}/pdus", Summary: "Get a connection's latest PDUs (operators only)",
	}, rt.getPDUs)
	huma.Register(api, huma.Operation{
		OperationID: "get-pcap", Method: http.MethodGet, Path: "/v1/binds/{id}/pcap", Summary: "Get them as a file for Wireshark (operators only)",
		Responses: map[string]*huma.Response{"200": {Description: "A pcap file.", Content: map[string]*huma.MediaType{pcapType: {}}}},
	}, rt.getPcap)
	huma.Register(api, huma.Operation{
		OperationID: "drop-bind", Method: http.MethodPost, Path: "/v1/binds/{id}/drop", Summary: "Unbind and close a connection (admins only)",
	}, rt.dropBind)
}

func (rt *Routes) listBinds(ctx context.Context, in *bindsInput) (*endpoint.Output[Binds], error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	}
	if rt.Peers.Spans() {
		g, err := peer.Gather[Binds](ctx, rt.Peers, rt.Peers.Nodes(), peer.CurrentCall(ctx))
		return &endpoint.Output[Binds]{Body: rt.mergeBinds(g, in.Limit)}, err
	}
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	var all search.Page[capture.Connection]
	node := rt.Peers.Self()
	for _, c := range rt.Captures.List() {
		if fits(in.Side, c.Side) && fits(in.Name, c.Name) && fits(in.State, c.State) && (in.Cursor == 0 || rt.bindPosition(c) < in.Cursor) {
			c.ID = ClusterID(rt.Peers, c.ID)
			c.Node = node
			all.Items = append(all.Items, c)
		}
	}
	return &endpoint.Output[Binds]{Body: fromPage(search.Merge([]search.Page[capture.Connection]{all}, in.Limit, rt.bindPosition))}, nil
}

func fromPage(p search.Page[capture.Connection]) Binds {
	list := Binds{Binds: p.Items}
	if p.Cursor != 0 {
		list.Cursor = fmt.Sprint(p.Cursor)
	}
	return list
}

// bindPosition orders connections by age, which in a cluster their ids do not.
func (rt *Routes) bindPosition(c capture.Connection) uint64 {
	if rt.Peers.Cluster == nil {
		return c.ID
	}
	return uint64(c.OpenedAt.UnixNano())
}

func (rt *Routes) describeBind(b *capture.Bind) capture.Connection {
	c := b.Describe()
	c.ID = ClusterID(rt.Peers, c.ID)
	c.Node = rt.Peers.Self()
	return c
}

func (rt *Routes) findBind(ctx context.Context, id uint64, allowed func(context.Context) error) (*capture.Bind, error) {
	if err := allowed(ctx); err != nil {
		return nil, err
	}
	own := id
	if rt.Peers.Cluster != nil {
		own /= bindRadix
	}
	if b := rt.Captures.Get(own); b != nil && ClusterID(rt.Peers, own) == id {
		return b, nil
	}
	return nil, huma.Error404NotFound("this bind has gone: it ended too long ago, or before the gateway last started")
}

func (rt *Routes) getPDUs(ctx context.Context, in *struct {
	BindParameter
	Limit int `query:"limit" minimum:"1" maximum:"10000" default:"200"`
}) (*endpoint.Output[Capture], error) {
	b, err := rt.findBind(ctx, in.ID, access.RequireOperator)
	if err != nil {
		return nil, err
	}
	return &endpoint.Output[Capture]{Body: Capture{Bind: rt.describeBind(b), PDUs: b.PDUs(in.Limit, access.HidesText(ctx))}}, nil
}

func (rt *Routes) getPcap(ctx context.Context, in *BindParameter) (*pcapOutput, error) {
	b, err := rt.findBind(ctx, in.ID, access.RequireOperator)
	if err != nil {
		return nil, err
	}
	if b.OverHTTP() {
		return nil, huma.Error409Conflict("this carrier is reached over HTTP, so there are no packets; its requests and answers are under pdus")
	}
	var file bytes.Buffer
	if err := b.WritePcap(&file, access.HidesText(ctx)); err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	return &pcapOutput{ContentType: pcapType, Disposition: fmt.Sprintf(`attachment; filename="bind-%d.pcap"`, in.ID), Body: file.Bytes()}, nil
}

func (rt *Routes) dropBind(ctx context.Context, in *BindParameter) (*endpoint.Output[capture.Connection], error) {
	b, err := rt.findBind(ctx, in.ID, access.RequireAdmin)
	if err != nil {
		return nil, err
	}
	if b.OverHTTP() {
		return nil, huma.Error409Conflict("this carrier is reached over HTTP, so there is no bind to drop; pause the carrier instead")
	}
	if !b.Drop(ctx) {
		return nil, huma.Error409Conflict("this bind has ended already")
	}
	return &endpoint.Output[capture.Connection]{Body: rt.describeBind(b)}, nil
}

func (rt *Routes) mergeBinds(g peer.Gathered[Binds], size int) Binds {
	var pages []search.Page[capture.Connection]
	for _, list := range g.Answers {
		cursor, _ := strconv.ParseUint(list.Cursor, 10, 64) // none gives zero
		pages = append(pages, search.Page[capture.Connection]{Items: list.Binds, Cursor: cursor})
	}
	list := fromPage(search.Merge(pages, size, rt.bindPosition))
	list.Incomplete = peer.NotAnswering(g.Unreachable...)
	return list
}
