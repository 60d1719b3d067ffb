package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/configure"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/console/form"
)

// A kind is one of the kinds of object that are made at run time. Its methods are its pages.
type kind struct {
	config.Kind
	About string
	usual string // the keys that a form begins with
}

func kinds() []kind {
	return []kind{
		{config.AccountKind, "An account is a customer or an application. It logs in with its name over SMPP, over HTTP and to this console.",
			"password sender numbers country hide_carriers rate daily_cap price_list prepaid"},
		{config.CarrierKind, "A carrier is a supplier that delivers your messages, over SMPP or HTTP.",
			"kind address system_id url user password binds window rate price_list"},
		{config.RouteKind, "A route chooses the carriers for some messages. The first route that matches a message takes it.",
			"prefixes accounts senders carriers choose"},
		{config.OperatorKind, "An operator is a person who runs the gateway. An admin can act, and a viewer can only look.",
			"password role hide_text"},
	}
}

// Plural is the kind's name in addresses, both the console's and the API's.
func (k kind) Plural() string { return string(k.Kind) + "s" }

// Singular is its name in sentences.
func (k kind) Singular() string { return string(k.Kind) }

// Add names the making of a new one.
func (k kind) Add() string {
	if strings.ContainsAny(k.Singular()[:1], "aeiou") {
		return "Add an " + k.Singular()
	}
	return "Add a " + k.Singular()
}

func (k kind) path(name string) string { return "/" + k.Plural() + "/" + url.PathEscape(name) }

func (k kind) route(name string) string { return "/v1" + k.path(name) }

// objectPages returns the pages of every kind.
func objectPages() map[string]page {
	all := map[string]page{"POST /routes/{name}/move": moveRoute}
	for _, k := range kinds() {
		list := "/" + k.Plural()
		one := list + "/{name}"
		all["GET "+list] = k.list
		all["POST "+list] = k.create
		all["GET "+one] = k.show
		all["POST "+one] = k.save
		all["GET "+one+"/history"] = k.history
		all["GET "+one+"/restore"] = k.confirmRestore
		all["POST "+one+"/restore"] = k.restore
		all["GET "+one+"/remove"] = k.confirmRemove
		all["POST "+one+"/remove"] = k.remove
	}
	return all
}

type listPage struct {
	kind
	configure.Objects
	Listed []configure.Object
	Status monitor.Status // for carriers and routes
	Trial  trial          // for routes
}

// Summary returns those of an object's usual keys that are set.
func (p listPage) Summary(o configure.Object) (set []fact) {
	for key := range strings.FieldsSeq(p.usual) {
		if text := form.Text(o.Keys[key]); text != "" {
			set = append(set, fact{key, shorten(text)})
		}
	}
	return set
}

// Carrier returns how the one with a name stands, or nil.
func (p listPage) Carrier(name string) *monitor.CarrierStatus { return carrierNamed(p.Status, name) }

func carrierNamed(status monitor.Status, name string) *monitor.CarrierStatus {
	if i := slices.IndexFunc(status.Carriers, func(c monitor.CarrierStatus) bool { return c.Name == name }); i >= 0 {
		return &status.Carriers[i]
	}
	return nil
}

func (k kind) list(v *visit) error {
	if v.Param("new") != "" {
		return k.showForm(v, objectForm{IsNew: true}, nil)
	}
	answer, err := get[configure.Objects](v, "/v1/"+k.Plural(), v.params("q", "cursor", "removed"))
	if err != nil {
		return err
	}
	p := listPage{kind: k, Objects: answer, Listed: *answer.Of(k.Kind)}
	if p.Status, err = k.status(v); err != nil {
		return err
	}
	status := http.StatusOK
	if k.Kind == config.RouteKind && v.Param("to") != "" {
		p.Trial.ChangePreview, err = v.preview(configure.PreviewRequest{To: v.Param("to"), From: v.Param("from"), Account: v.Param("account")})
		if status, p.Trial.Faults, err = faultsOf(err); err != nil {
			return err
		}
		p.Trial.Faults = p.Trial.Faults.at()
	}
	return renderAs(v, status, "objects", p)
}

// status returns how the carriers stand, for the kinds whose pages show or name them.
func (k kind) status(v *visit) (monitor.Status, error) {
	if k.Kind != config.CarrierKind && k.Kind != config.RouteKind {
		return monitor.Status{}, nil
	}
	return v.status()
}
