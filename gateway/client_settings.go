package gateway

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/configure"
)

// What the settings' routes take and give. docs/settings.md describes the fields.
type (
	Object         = configure.Object
	Objects        = configure.Objects
	Revisions      = configure.Revisions
	ProposedChange = configure.ProposedChange
	PreviewRequest = configure.PreviewRequest
	ChangePreview  = configure.ChangePreview
)

func objectPath(kind config.Kind, name string) string {
	return "/v1/" + url.PathEscape(string(kind)) + "s/" + url.PathEscape(name)
}

// Objects takes the parameters of GET /v1/accounts.
func (c Client) Objects(ctx context.Context, kind config.Kind, query url.Values) (Objects, error) {
	return call[Objects](ctx, c, http.MethodGet, "/v1/"+url.PathEscape(string(kind))+"s?"+query.Encode(), nil)
}

// Object returns an account, a carrier, a route or an operator.
func (c Client) Object(ctx context.Context, kind config.Kind, name string) (Object, error) {
	return call[Object](ctx, c, http.MethodGet, objectPath(kind, name), nil)
}

// Revisions returns the kept versions of an object.
func (c Client) Revisions(ctx context.Context, kind config.Kind, name string) (Revisions, error) {
	return call[Revisions](ctx, c, http.MethodGet, objectPath(kind, name)+"/revisions", nil)
}

// Change patches an object, puts back a revision of it, or else creates it. [Client.Remove] removes one.
func (c Client) Change(ctx context.Context, change ProposedChange) (Object, error) {
	path := objectPath(change.Kind, change.Name)
	if change.Restore != 0 {
		return call[Object](ctx, c, http.MethodPost, path+"/revisions/"+strconv.Itoa(change.Restore)+"/restore", nil)
	}
	body, err := json.Marshal(change.Keys)
	if err != nil {
		return Object{}, err
	}
	query := url.Values{}
	if change.ReuseName {
		query.Set("reuse_name", "true")
	}
	if change.Overlap {
		query.Set("overlap", "true")
	}
	if change.Position != 0 {
		query.Set("position", strconv.Itoa(change.Position))
	}
	method := http.MethodPatch
	if !change.Patch {
		method = http.MethodPut
		c.isNew = true
	}
	return call[Object](ctx, c, method, path+"?"+query.Encode(), body)
}

// Remove removes an object. With toFile, the configuration file may then have an account of its name.
func (c Client) Remove(ctx context.Context, kind config.Kind, name string, toFile bool) error {
	if toFile {
		c.query = "?to_file=true"
	}
	return c.copy(ctx, http.MethodDelete, objectPath(kind, name), io.Discard)
}

// Preview checks a change without making it.
func (c Client) Preview(ctx context.Context, asked PreviewRequest) (ChangePreview, error) {
	body, err := json.Marshal(asked)
	if err != nil {
		return ChangePreview{}, err
	}
	return call[ChangePreview](ctx, c, http.MethodPost, "/v1/settings/preview", body)
}
