package configure

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
)

// ChangeParameters are those of every change.
type ChangeParameters struct {
	NameParameter
	IfMatch string `header:"If-Match" doc:"The ETag that the object must still have."`
}

type keysInput struct {
	ChangeParameters
	IfNoneMatch string `header:"If-None-Match" doc:"With *, the object must not exist yet."`
	Position    int    `query:"position" minimum:"1" doc:"For a route: where it goes, from 1. By default a new one goes before the first wider route, or last."`
	ReuseName   bool   `query:"reuse_name" doc:"For a new account: it is the customer who had this name before, and gets their history, opt-outs and credit."`
	Overlap     bool   `query:"overlap" doc:"For an account that gets a new password: the old one goes on working, as its previous_password."`
	RawBody     []byte
}

type removeInput struct {
	ChangeParameters
	ToFile bool `query:"to_file" doc:"For an account: the configuration file may then have it, with its history, opt-outs and credit."`
}

type restoreInput struct {
	ChangeParameters
	Revision int `path:"revision" minimum:"1"`
}

func (p *ChangeParameters) change(kind config.Kind) objects.Change {
	return objects.Change{ID: objects.ID{Kind: kind, Name: p.Name}, IfMatch: p.IfMatch}
}

func (rt *Routes) registerWriting(api huma.API, kind config.Kind) {
	name := string(kind)
	rt.registerWithKeys(api, kind, operation(kind, "put-"+name, http.MethodPut, "/{name}", "Create or replace one "+name))
	rt.registerWithKeys(api, kind, operation(kind, "patch-"+name, http.MethodPatch, "/{name}", "Change some keys of one "+name))
	huma.Register(api, operation(kind, "remove-"+name, http.MethodDelete, "/{name}", "Remove one "+name),
		func(ctx context.Context, in *removeInput) (*struct{}, error) {
			c := in.change(kind)
			c.Remove = true
			c.ToFile = in.ToFile
			_, err := rt.write(ctx, c, nil)
			return nil, err
		})
	huma.Register(api, operation(kind, "restore-"+name, http.MethodPost, "/{name}/revisions/{revision}/restore", "Put back an earlier revision of one "+name),
		func(ctx context.Context, in *restoreInput) (*objectOutput, error) {
			c := in.change(kind)
			c.Restore = in.Revision
			return rt.write(ctx, c, nil)
		})
}

func (rt *Routes) registerWithKeys(api huma.API, kind config.Kind, op huma.Operation) {
	op.MaxBodyBytes = endpoint.MaxBody
	op.SkipValidateBody = true
	op.RequestBody = new(huma.RequestBody)
	huma.Register(api, op, func(ctx context.Context, in *keysInput) (*objectOutput, error) {
		c := in.change(kind)
		c.Patch = op.Method == http.MethodPatch
		c.IfNoneMatch = in.IfNoneMatch
		c.Position = in.Position
		c.ReuseName = in.ReuseName
		c.Overlap = in.Overlap
		return rt.write(ctx, c, in.RawBody)
	})
	keys := &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true, Description: keysDescription}
	op.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: keys}}
}

func (rt *Routes) write(ctx context.Context, c objects.Change, body []byte) (*objectOutput, error) {
	err := mayWrite(ctx, c.Kind)
	if err == nil && !c.Remove && c.Restore == 0 {
		c.Keys, err = readKeys(c.Name, body)
	}
	if err != nil {
		return nil, err
	}
	c.By = access.User(ctx).Operator.Name
	o, status, err := rt.Apply(ctx, c)
	return &objectOutput{Status: status, ETag: o.Meta.ETag, Body: o}, err
}

func readKeys(name string, body []byte) (keys config.Keys, err error) {
	if err := readJSON(body, &keys); err != nil {
		return nil, err
	}
	if keys == nil {
		return nil, problem.Invalid("body", "the keys must be a JSON object")
	}
	return keys, dropMeta(name, keys)
}

// dropMeta lets an object be sent back as a GET gave it.
func dropMeta(name string, keys config.Keys) error {
	if given, has := keys["name"]; has && given != name {
		return problem.Invalid("body.name", "the name is that of the path, and cannot be changed; leave it out")
	}
	delete(keys, "name")
	delete(keys, "meta")
	return nil
}

// readJSON quotes nothing of a body, which may hold secrets.
func readJSON[T any](body []byte, into *T) error {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if err, malformed := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); malformed {
		return problem.Invalid("body", fmt.Sprintf("this is not valid JSON; the mistake is near byte %d", err.Offset))
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return problem.Invalid("body", err.Error())
	}
	return nil
}
