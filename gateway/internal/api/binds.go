package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/capture"
)

const pcapType = "application/vnd.tcpdump.pcap"

// Binds is one page of the SMPP connections that are open or have lately ended.
type Binds struct {
	Binds  []capture.Connection `json:"binds" nullable:"false"`
	Cursor string               `json:"cursor,omitempty" doc:"Present when there are more."`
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
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	list := Binds{Binds: []capture.Connection{}}
	for _, c := range a.Captures.List() {
		if !fits(in.Side, c.Side) || !fits(in.Name, c.Name) || !fits(in.State, c.State) || (in.Cursor != 0 && c.ID >= in.Cursor) {
			continue
		}
		if len(list.Binds) == in.Limit {
			list.Cursor = fmt.Sprint(list.Binds[in.Limit-1].ID)
			break
		}
		list.Binds = append(list.Binds, c)
	}
	return &struct{ Body Binds }{list}, nil
}

func (a *API) findBind(ctx context.Context, id uint64, allowed func(context.Context) error) (*capture.Bind, error) {
	if err := allowed(ctx); err != nil {
		return nil, err
	}
	if b := a.Captures.Get(id); b != nil {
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
	return &struct{ Body Capture }{Capture{b.Describe(), b.PDUs(in.Limit, hidesText(ctx))}}, nil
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
	return &struct{ Body capture.Connection }{b.Describe()}, nil
}
