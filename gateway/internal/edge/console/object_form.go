package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/configure"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/console/form"
)

// The form's own fields have a colon in their names, which no key has.
const (
	etagField    = "form:etag"
	reuseField   = "form:reuse_name"
	previewField = "form:preview"
)

// An objectForm is the page of one object, with its keys as they are stored or as they were just typed.
type objectForm struct {
	kind
	configure.Object
	IsNew       bool
	Usual, Rest formPart
	Faults      faults
	NameIsTaken bool // by an account that was removed, perhaps
	Status      monitor.Status
	Trial       trial
}

// A formPart is a table of a form, with what is wrong in the form.
type formPart struct {
	form.Table
	Faults faults
}

// A formField is likewise.
type formField struct {
	form.Field
	Fault string
}

// Within returns one of its tables or rows.
func (p formPart) Within(t form.Table) formPart { return formPart{Table: t, Faults: p.Faults} }

// Field returns one of its fields.
func (p formPart) Field(f form.Field) formField {
	return formField{Field: f, Fault: p.Faults.Of(f.Path)}
}

// HasFault reports whether it must not be folded away.
func (p formPart) HasFault() bool {
	paths := append(p.Paths(), p.Path)
	return slices.ContainsFunc(p.Faults, func(f fault) bool { return f.Field != "" && slices.Contains(paths, f.Field) })
}

// IsNarrow reports whether the fields of a row fit on one line.
func (p formPart) IsNarrow() bool { return len(p.Keys) <= 4 }

// Facts returns the keys that are set, for a page without a form.
func (p objectForm) Facts() (set []fact) {
	for name, value := range p.Keys {
		set = append(set, fact{name, form.Text(value)})
	}
	for _, secret := range p.Meta.Secrets {
		if p.Keys[secret] == nil {
			set = append(set, fact{secret, "set, and never shown"})
		}
	}
	slices.SortFunc(set, func(a, b fact) int { return strings.Compare(a.Name, b.Name) })
	return set
}

// Carrier returns how the object stands if it is a carrier, and otherwise nil.
func (p objectForm) Carrier() *monitor.CarrierStatus {
	if p.Kind != config.CarrierKind || p.IsNew {
		return nil
	}
	return carrierNamed(p.Status, p.Name)
}

// NextStep leads a newcomer on from a gateway's first carrier. It is nil on any other page.
func (p objectForm) NextStep() *link {
	if p.Carrier() == nil || len(p.Status.Accounts) > 0 {
		return nil
	}
	return &link{Title: "Next: add an account", Path: "/accounts?new=yes"}
}

func (k kind) show(v *visit) error {
	stored, err := get[configure.Object](v, k.route(v.r.PathValue("name")), nil)
	if err != nil {
		return err
	}
	return k.showForm(v, objectForm{Object: stored}, nil)
}

// showForm shows each fault of a refusal at its field.
func (k kind) showForm(v *visit, p objectForm, refused error) error {
	if (p.IsNew || refused != nil) && !v.Admin() {
		return errOnlyLooks
	}
	status, all, err := faultsOf(refused)
	if err != nil {
		return err
	}
	if p.Status, err = k.status(v); err != nil {
		return err
	}
	table := form.New(config.Describe(k.Kind), p.Keys, p.Meta.Secrets)
	p.kind = k
	p.Faults = all.at(append(table.Paths(), "name")...)
	if status == http.StatusPreconditionFailed {
		p.Faults = k.overtaken(p.IsNew)
	}
	p.NameIsTaken = p.IsNew && k.Kind == config.AccountKind && (v.Param(reuseField) != "" || strings.Contains(p.Faults.Of(""), "reuse_name"))
	usual, rest := table.Split(strings.Fields(k.usual))
	p.Usual = formPart{Table: usual, Faults: p.Faults}
	p.Rest = formPart{Table: rest, Faults: p.Faults}
	return renderAs(v, status, "object", p)
}

// overtaken explains a precondition that failed.
func (k kind) overtaken(isNew bool) faults {
	if isNew {
		return faults{{Field: "name", Text: "another " + k.Singular() + " has this name"}}
	}
	return faults{{Text: "this " + k.Singular() + " was changed after you opened the page, so nothing was saved; open it again to see that change"}}
}

func (k kind) create(v *visit) error {
	p := objectForm{IsNew: true}
	p.Name = v.Param("name")
	query := make(url.Values)
	if v.Param(reuseField) != "" {
		query.Set("reuse_name", "true")
	}
	return k.put(v, p, query, http.Header{"If-None-Match": {"*"}})
}

func (k kind) save(v *visit) error {
	stored, err := get[configure.Object](v, k.route(v.r.PathValue("name")), nil)
	if err != nil {
		return err
	}
	stored.Meta.ETag = v.Param(etagField)
	return k.put(v, objectForm{Object: stored}, nil, http.Header{"If-Match": {stored.Meta.ETag}})
}

// put stores the object as the posted form leaves it, or only shows what that would do to a number.
func (k kind) put(v *visit, p objectForm, query url.Values, condition http.Header) error {
	p.Keys = form.Read(config.Describe(k.Kind), p.Keys, v.r.PostForm)
	if strings.Trim(p.Name, ".") == "" { // no address could name it
		return k.showForm(v, p, invalidField("name", "give it a name of letters and digits"))
	}
	if v.Param(previewField) != "" {
		change := &configure.ProposedChange{Kind: k.Kind, Name: p.Name, Keys: p.Keys}
		preview, err := v.preview(configure.PreviewRequest{Change: change, To: v.Param("form:to"), Account: v.Param("form:account")})
		p.Trial.ChangePreview = preview
		return k.showForm(v, p, err)
	}
	saved, err := askWith[configure.Object](v, apiCall{
		method: http.MethodPut, target: address(k.route(p.Name), query), header: condition, body: must(json.Marshal(p.Keys)),
	})
	if err != nil {
		return k.showForm(v, p, err)
	}
	return v.done(k.path(saved.Name), k.inForce(saved, "is saved"))
}

// inForce is the notice of a change, with the gateway's warnings.
func (k kind) inForce(o configure.Object, what string) string {
	notice := fmt.Sprintf("%s %s %s, and in force.", capital(k.Singular()), o.Name, what)
	for _, warning := range o.Meta.Warnings {
		notice += " Warning: " + strings.TrimSuffix(warning, ".") + "."
	}
	return notice
}
