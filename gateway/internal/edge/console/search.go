package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
)

type searchPage struct {
	find.Results
	Fault    string
	Filtered bool
	CSV      string
	Cancel   string
	Status   monitor.Status
}

func search(v *visit) error {
	var p searchPage
	query, err := v.filters()
	if err == nil {
		p.Filtered, p.CSV = len(query) > 0, address("/download/v1/messages.csv", query)
		p.Cancel = address("/act", v.params("state", "account", "carrier", "to", "from", "since", "until", "tz"))
		if cursor := v.Param("cursor"); cursor != "" {
			query.Set("cursor", cursor)
		}
		p.Results, err = get[find.Results](v, "/v1/messages", query)
	}
	var status int
	if status, p.Fault, err = mistyped(err); err != nil {
		return err
	}
	if p.Status, err = v.status(); err != nil {
		return err
	}
	return renderAs(v, status, "search", p)
}

// status returns the accounts and carriers, for a page that an account sees too, but without them.
func (v *visit) status() (monitor.Status, error) {
	if !v.Operator() {
		return monitor.Status{}, nil
	}
	return get[monitor.Status](v, "/v1/status", nil)
}

// maxChoices is the longest list of accounts to choose from. With more, the name is typed.
const maxChoices = 200

// A choice is a field that names an account.
type choice struct {
	Field, Chosen string
	Accounts      []string
}

// choiceOfAccounts also lists a chosen account that has been removed, which would otherwise show as "Any".
func choiceOfAccounts(field, chosen string, status monitor.Status) choice {
	c := choice{Field: field, Chosen: chosen}
	if len(status.Accounts) > maxChoices {
		return c
	}
	for _, a := range status.Accounts {
		c.Accounts = append(c.Accounts, a.Name)
	}
	if chosen != "" && !slices.Contains(c.Accounts, chosen) {
		c.Accounts = append(c.Accounts, chosen)
	}
	return c
}

// filters turns the search form into the API's parameters.
func (v *visit) filters() (url.Values, error) {
	query := v.params("q", "to", "from", "state", "direction", "account", "carrier", "error", "code")
	for _, name := range []string{"since", "until"} {
		if typed := v.Param(name); typed != "" {
			t, ok := v.parseTime(typed)
			if !ok {
				return nil, &refusal{http.StatusUnprocessableEntity, name + ": write a time such as 2027-01-05T09:14"}
			}
			query.Set(name, t.Format(time.RFC3339Nano))
		}
	}
	return query, nil
}

// parseTime reads what a browser's date and time field sends, in the visit's zone, or a time with its own.
func (v *visit) parseTime(typed string) (time.Time, bool) {
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, typed, v.zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// TimeField returns a parameter as a browser's date and time field takes it, however the address wrote it.
func (v *visit) TimeField(name string) string {
	t, ok := v.parseTime(v.Param(name))
	if !ok {
		return ""
	}
	return strings.TrimSuffix(v.In(t).Format("2006-01-02T15:04:05"), ":00")
}
