package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
)

// A visit is one request for a page. Its exported methods are for the templates.
type visit struct {
	*console
	w       http.ResponseWriter
	r       *http.Request
	session *auth.Session // nil until the user has logged in
	user    auth.User
	zone    *time.Location

	used     map[string]bool // the parameters that the page has read
	Ignored  []string        // and those of its address that it has not
	notice   *auth.Notice
	standing *monitor.Status // once it has been asked for
}

// read finds the session, the time zone and the form.
func (v *visit) read() error {
	v.session, v.user = v.verifier.Resume(v.token(), v.caller())
	v.zone = cmp.Or(zoneNamed(v.cookie("smsgw_zone")), time.UTC) // the script sets it to the browser's
	limit := v.formLimit()
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	err := v.r.ParseForm()
	if err == nil && limit == maxSheetForm {
		err = v.r.ParseMultipartForm(limit) // all of it stays in memory
	}
	if err != nil {
		return &refusal{http.StatusBadRequest, fmt.Sprintf("the address or the form is malformed, or the form is over %d KiB", limit>>10)}
	}
	if name := v.Param("tz"); name != "" { // so that a link means the same times to a colleague elsewhere
		zone := zoneNamed(name)
		if zone == nil {
			return &refusal{http.StatusUnprocessableEntity, "there is no such time zone; name one such as Europe/London"}
		}
		v.zone = zone
	}
	return nil
}

// formLimit returns how large the request's form may be.
func (v *visit) formLimit() int64 {
	switch {
	case v.session != nil && v.r.URL.Path == priceListsPath && strings.HasPrefix(v.r.Header.Get("Content-Type"), "multipart/form-data"):
		return maxSheetForm
	case v.Admin():
		return maxAdminForm
	default:
		return maxForm
	}
}

func zoneNamed(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil
	}
	return zone
}

func (v *visit) cookie(name string) string {
	if c, err := v.r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// params returns those of the named parameters that are filled in.
func (v *visit) params(names ...string) url.Values {
	values := make(url.Values)
	for _, name := range names {
		if value := v.Param(name); value != "" {
			values.Set(name, value)
		}
	}
	return values
}

// Param returns a parameter of the address or the form.
func (v *visit) Param(name string) string {
	v.used[name] = true
	return strings.TrimSpace(v.r.Form.Get(name))
}

// Params returns all the values of one, which may be repeated or have commas.
func (v *visit) Params(name string) []string {
	v.used[name] = true
	return strings.FieldsFunc(strings.Join(v.r.Form[name], ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// unused returns the parameters of the address that nothing has read.
func (v *visit) unused() (names []string) {
	for name, values := range v.r.URL.Query() {
		if !v.used[name] && values[0] != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// With returns this page's address with one parameter changed, or removed if value is empty.
func (v *visit) With(name, value string) string {
	query := with(v.r.URL.Query(), "cursor", "") // it belongs to the list as it was
	return address(v.Path(), with(query, name, value))
}

// with returns a copy of a query with one parameter changed, or removed if value is empty.
func with(query url.Values, name, value string) url.Values {
	query = maps.Clone(query)
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return query
}

func address(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// Path is this page's, without its parameters.
func (v *visit) Path() string { return v.r.URL.EscapedPath() }

// parentPath is that of the page above this one.
func (v *visit) parentPath() string { return path.Dir(v.Path()) }

// Name is the user's, or empty before the login.
func (v *visit) Name() string {
	switch {
	case v.user.Operator != nil:
		return v.user.Operator.Name
	case v.user.Account != nil:
		return v.user.Account.Name
	}
	return ""
}

// Role is admin, viewer or account. It only chooses what a page offers; the API decides what is allowed.
func (v *visit) Role() string {
	if v.user.Operator != nil {
		return v.user.Operator.Role
	}
	return "account"
}

// Operator reports whether the operators' pages are offered.
func (v *visit) Operator() bool { return v.user.Operator != nil }

// SeesCarriers reports whether pages have columns and filters for carriers.
func (v *visit) SeesCarriers() bool { return v.user.Account == nil || !v.user.Account.HideCarriers }

// Admin reports whether actions are offered.
func (v *visit) Admin() bool { return v.Role() == "admin" && !v.user.Limited() }

// MayAct reports whether the forms on an account's pages are offered: to an admin, and to the account itself.
func (v *visit) MayAct() bool { return v.Admin() || (v.user.Account != nil && !v.user.Limited()) }

// acting returns the visit for a form by which an account acts. Its session can otherwise only read.
func (v *visit) acting() *visit {
	acting := *v
	if v.user.Account != nil && v.MayAct() {
		acting.user.ReadOnly = false
	}
	return &acting
}

// CSRF is the token that a form must carry.
func (v *visit) CSRF() string { return v.session.CSRF }

// Zone names the time zone that the page's times are in.
func (v *visit) Zone() string { return v.zone.String() }

// In returns a time in that zone.
func (v *visit) In(t time.Time) time.Time { return t.In(v.zone) }

// Notice returns, on one page, what the last action came to, or nil. A page that refreshes itself leaves it.
func (v *visit) Notice() *auth.Notice {
	if v.notice == nil && v.session != nil && v.r.Header.Get("Smsgw-Refresh") == "" {
		v.notice = v.session.Notice.Swap(nil)
	}
	return v.notice
}
