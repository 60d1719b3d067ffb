package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/keys"
)

// keyOwners is accounts or operators. Its methods are the pages for the keys of one of those.
type keyOwners string

type keysPage struct {
	keys.Keys
	Made   *keys.NewKey // in the one answer that has its secret
	Faults faults
}

func (o keyOwners) route(v *visit) string {
	return "/v1/" + string(o) + "/" + url.PathEscape(v.r.PathValue("name")) + "/keys"
}

func (o keyOwners) list(v *visit) error { return o.show(v, nil, nil) }

func (o keyOwners) show(v *visit, made *keys.NewKey, refused error) (err error) {
	p := keysPage{Made: made}
	var status int
	if status, p.Faults, err = faultsOf(refused); err != nil {
		return err
	}
	p.Faults = p.Faults.at()
	if p.Keys, err = get[keys.Keys](v, o.route(v), nil); err != nil {
		return err
	}
	return renderAs(v, status, "keys", p)
}

// create shows the secret in its own answer, so that it is in no address and no session.
func (o keyOwners) create(v *visit) error {
	wanted := keys.KeyRequest{Name: v.Param("label"), Scope: v.Param("scope"), ExpiresIn: v.Param("expires_in")}
	made, err := ask[keys.NewKey](v, http.MethodPost, o.route(v), must(json.Marshal(wanted)))
	if err != nil {
		return o.show(v, nil, err)
	}
	return o.show(v, &made, nil)
}

func (o keyOwners) confirmRevoke(v *visit) error {
	all, err := get[keys.Keys](v, o.route(v), nil)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all.Keys, func(k keys.Key) bool { return k.ID == v.Param("id") })
	if i < 0 {
		return &refusal{http.StatusNotFound, "there is no such key; it may have been revoked already"}
	}
	return v.confirm(confirmation{
		Question: fmt.Sprintf("Revoke the key %q?", all.Keys[i].Name), Verb: "Revoke", Grave: true, Back: v.parentPath(),
		Effect: "Whatever uses it is refused from now on.", Shown: []fact{{"Id", all.Keys[i].ID}}, Fields: v.params("id"), ForAccounts: true,
	})
}

func (o keyOwners) revoke(v *visit) error {
	if _, err := ask[struct{}](v, http.MethodDelete, o.route(v)+"/"+url.PathEscape(v.Param("id")), nil); err != nil {
		return err
	}
	return v.done(v.parentPath(), "The key is revoked.")
}
