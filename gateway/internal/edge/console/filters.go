package console

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// messageFilters are the API's, each with its label.
var messageFilters = [...]fact{
	{"Search", "q"}, {"Period", "last"}, {"Since", "since"}, {"Until", "until"}, {"State", "state"}, {"Direction", "direction"},
	{"Account", "account"}, {"Carrier", "carrier"}, {"Sender", "from"}, {"Recipient", "to"}, {"Reference", "reference"}, {"Text has", "text"},
	{"Error code", "error"}, {"Refusal code", "code"}, {"Carrier id", "carrier_id"}, {"Group", "group"}, {"Reply to", "reply_to"},
}

// filters turns the form that selects messages into the API's parameters.
func (v *visit) filters() (url.Values, error) {
	query := make(url.Values)
	for _, f := range messageFilters {
		maps.Copy(query, v.params(f.Value))
	}
	if states := v.Params("state"); len(states) > 0 {
		query.Set("state", strings.Join(states, ","))
	}
	return query, v.readTimes(query)
}

// readTimes rewrites since and until as the API takes them.
func (v *visit) readTimes(query url.Values) error {
	for _, name := range []string{"since", "until"} {
		if typed := query.Get(name); typed != "" {
			t, ok := v.parseTime(typed)
			if !ok {
				return &refusal{http.StatusUnprocessableEntity, name + ": write a time such as 2027-01-05T09:14, or use last=1h"}
			}
			query.Set(name, t.Format(time.RFC3339Nano))
		}
	}
	return nil
}

// A filter is one that is set, as a page names it.
type filter struct {
	fact
	Parameter string
}

func (v *visit) describeFilters(query url.Values) (all []filter) {
	for _, f := range messageFilters {
		value := query.Get(f.Value)
		if t, ok := v.parseTime(value); ok && (f.Value == "since" || f.Value == "until") {
			value = v.In(t).Format(time.DateTime)
		} else if f.Value == "last" && value != "" {
			value = "last " + value
		}
		if value != "" {
			all = append(all, filter{fact: fact{f.Name, value}, Parameter: f.Value})
		}
	}
	return all
}

// periods are the usual relative times, and the chosen one if it is another.
func periods(chosen string) []fact {
	all := []fact{{"Last 15 minutes", "15m"}, {"Last hour", "1h"}, {"Last 6 hours", "6h"}, {"Last 24 hours", "24h"}, {"Last 7 days", "7d"}, {"Last 30 days", "30d"}}
	if chosen != "" && !slices.ContainsFunc(all, func(f fact) bool { return f.Value == chosen }) {
		all = append(all, fact{"Last " + chosen, chosen})
	}
	return all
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

// States returns those to offer, and any other that is chosen.
func (v *visit) States(offered string) []string {
	all := strings.Fields(offered)
	for _, chosen := range v.Params("state") {
		if !slices.Contains(all, chosen) {
			all = append(all, chosen)
		}
	}
	return all
}
