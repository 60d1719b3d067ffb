package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
)

const pcapType = "application/vnd.tcpdump.pcap"

// In a cluster, the last four digits of a connection's id are the number of its node's journal.
const bindRadix = 10_000

// Binds is one page of the SMPP connections that are open or have lately ended.
type Binds struct {
	Binds  []capture.Connection `json:"binds" nullable:"false"`
	Cursor string               `json:"cursor,omitempty" doc:"Present when there are more."`
	Partial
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

func (a *API) addBinds(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-binds", Method: http.MethodGet, Path: "/v1/binds", Summary: "List SMPP connections, newest first (operators only)",
	}, a.listBinds)
	huma.Register(api, huma.Operation{
		OperationID: "get-pdus", Method: http.MethodGet, Path: "/v1/binds/{id}/pdus", Summary: "Get a connection's latest PDUs (operators only)",
	}, a.getPDUs)
	huma.Register(api, huma.Operation{
		OperationID: "get-pcap", Method: http.MethodGet, Path: "/v1/binds/{id}/pcap", Summary: "Get them as a file for Wireshark (operators only)",
		Responses: map[string]*huma.Response{"200": {Description: "A pcap file.", Content: map[string]*huma.MediaType{pcapType: {}}}},
	}, a.getPcap)
	huma.Register(api, huma.Operation{
		OperationID: "drop-bind", Method: http.MethodPost, Path: "/v1/binds/{id}/drop", Summary: "Unbind and close a connection (admins only)",
	}, a.dropBind)
}

func (a *API) listBinds(ctx context.Context, in *bindsInput) (*struct{ Body Binds }, error) {
	if err := operator(ctx); err != nil {
		return nil, err
	}
	if a.spans() {
		g, err := gather[Binds](ctx, a, a.nodes(), callOf(ctx))
		return &struct{ Body Binds }{a.mergeBinds(g, in.Limit)}, err
	}
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	var all search.Page[capture.Connection]
	node := a.self()
	for _, c := range a.Captures.List() {
		if fits(in.Side, c.Side) && fits(in.Name, c.Name) && fits(in.State, c.State) && (in.Cursor == 0 || a.bindPosition(c) < in.Cursor) {
			c.ID, c.Node = a.bindID(c.ID), node
			all.Items = append(all.Items, c)
		}
	}
	return &struct{ Body Binds }{bindsOn(search.Merge([]search.Page[capture.Connection]{all}, in.Limit, a.bindPosition))}, nil
}

func bindsOn(p search.Page[capture.Connection]) Binds {
	list := Binds{Binds: p.Items}
	if p.Cursor != 0 {
		list.Cursor = fmt.Sprint(p.Cursor)
	}
	return list
}

// bindID makes a node's own count of its connections unique in the cluster. Zero stays none.
func (a *API) bindID(own uint64) uint64 {
	if a.Cluster == nil || own == 0 {
		return own
	}
	return own*bindRadix + a.homeJournal()
}

// homeJournal is this node's, which a.Journal is not for one that was taken over.
func (a *API) homeJournal() uint64 {
	view := a.Cluster.View()
	for _, n := range view.Nodes {
		if n.ID == view.Self {
			return uint64(n.Journal)
		}
	}
	return uint64(a.Journal)
}

// bindPosition orders connections by age, which in a cluster their ids do not.
func (a *API) bindPosition(c capture.Connection) uint64 {
	if a.Cluster == nil {
		return c.ID
	}
	return uint64(c.OpenedAt.UnixNano())
}

func (a *API) describeBind(b *capture.Bind) capture.Connection {
	c := b.Describe()
	c.ID, c.Node = a.bindID(c.ID), a.self()
	return c
}

func (a *API) findBind(ctx context.Context, id uint64, allowed func(context.Context) error) (*capture.Bind, error) {
	if err := allowed(ctx); err != nil {
		return nil, err
	}
	own := id
	if a.Cluster != nil {
		own /= bindRadix
	}
	if b := a.Captures.Get(own); b != nil && a.bindID(own) == id {
		return b, nil
	}
	return nil, huma.Error404NotFound("there is no bind with this id, or it ended too long ago")
}

func (a *API) getPDUs(ctx context.Context, in *struct {
	BindParameter
	Limit int `query:"limit" minimum:"1" maximum:"10000" default:"200"`
}) (*struct{ Body Capture }, error) {
	b, err := a.findBind(ctx, in.ID, operator)
	if err != nil {
		return nil, err
	}
	return &struct{ Body Capture }{Capture{a.describeBind(b), b.PDUs(in.Limit, hidesText(ctx))}}, nil
}

func (a *API) getPcap(ctx context.Context, in *BindParameter) (*pcapOutput, error) {
	b, err := a.findBind(ctx, in.ID, operator)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if err := b.WritePcap(&file, hidesText(ctx)); err != nil {
		return nil, a.internal(ctx, err)
	}
	return &pcapOutput{pcapType, fmt.Sprintf(`attachment; filename="bind-%d.pcap"`, in.ID), file.Bytes()}, nil
}

func (a *API) dropBind(ctx context.Context, in *BindParameter) (*struct{ Body capture.Connection }, error) {
	b, err := a.findBind(ctx, in.ID, admin)
	if err != nil {
		return nil, err
	}
	if !b.Drop(ctx) {
		return nil, huma.Error409Conflict("this bind has ended already")
	}
	return &struct{ Body capture.Connection }{a.describeBind(b)}, nil
}
