package console

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/configure"
)

func (k kind) history(v *visit) error {
	answer, err := get[configure.Revisions](v, k.route(v.r.PathValue("name"))+"/revisions", nil)
	if err != nil {
		return err
	}
	return render(v, "history", answer)
}

func (k kind) confirmRestore(v *visit) error {
	name := v.r.PathValue("name")
	return v.confirm(confirmation{
		Question: fmt.Sprintf("Put back version %s of %s %s?", v.Param("revision"), k.Singular(), name), Verb: "Put it back",
		Effect: "Its settings become what they were then, at once, but a login keeps its latest password. The present version stays in the history.",
		Back:   k.path(name) + "/history", Fields: v.params("revision"),
	})
}

func (k kind) restore(v *visit) error {
	name := v.r.PathValue("name")
	route := k.route(name) + "/revisions/" + url.PathEscape(v.Param("revision")) + "/restore"
	restored, err := ask[configure.Object](v, http.MethodPost, route, nil)
	if err != nil {
		return err
	}
	return v.done(k.path(name), k.inForce(restored, "is back at version "+v.Param("revision")))
}

func (k kind) confirmRemove(v *visit) error {
	name := v.r.PathValue("name")
	effect := map[string]string{
		"account":  "It can no longer log in, its binds are closed and its keys are revoked. Its messages stay, and its name is not given to a newcomer.",
		"carrier":  "Its binds are closed, so the receipts that it still owes do not arrive. To let it finish first, drain it on the overview.",
		"route":    "Its messages, also those that wait, take the next route that matches. If none does, new ones are refused.",
		"operator": "They can no longer log in, and their keys are revoked.",
	}
	return v.confirm(confirmation{
		Question: fmt.Sprintf("Remove %s %s?", k.Singular(), name), Verb: "Remove", Back: k.path(name),
		Effect: effect[k.Singular()] + " You can put its settings back from its history.",
	})
}

func (k kind) remove(v *visit) error {
	name := v.r.PathValue("name")
	if _, err := ask[struct{}](v, http.MethodDelete, k.route(name), nil); err != nil {
		return err
	}
	return v.done("/"+k.Plural(), fmt.Sprintf("%s %s is removed.", capital(k.Singular()), name))
}
