package conceal

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

const (
	filters = "q text to from reference state error code direction group reply_to since until last account "
	paging  = "limit cursor "
)

// routes are the API's operations that the account may call, each with the query parameters that it may give.
// A filter tells what it filters by, one guess at a time, even if the answer leaves that out.
var routes = map[string]string{
	"send":            "wait timeout dry_run account",
	"get-message":     "wait timeout",
	"cancel-message":  "",
	"replace-message": "",
	"search-messages": filters + paging,
	"count-messages":  filters + "timeout",
	"export-messages": filters + paging,
	"cancel-messages": filters + "count counted_at",

	"get-account-overview": "",
	"get-webhook":          "",
	"set-webhook":          "",
	"remove-webhook":       "",

	"get-group":         "",
	"acknowledge-group": "",
	"cancel-group":      "",

	"get-balance":      "",
	"list-credits":     paging,
	"get-statement":    "from to zone",
	"export-statement": "from to zone",

	"list-opt-outs":  paging + "account",
	"get-opt-out":    "account",
	"add-opt-out":    "account",
	"remove-opt-out": "account",

	"list-account-keys":  "",
	"create-account-key": "",
	"revoke-account-key": "",

	"get-account-prices": paging + "q",

	"get-usage":    "from to zone by account",
	"export-usage": "from to zone by account",
	"get-traffic":  "by country last step limit account",
}

// dimensions are what its reports may be split by.
const dimensions = "day account country"

// AllowsRoute reports whether the account may call an operation of the API.
func AllowsRoute(operation string) bool {
	_, listed := routes[operation]
	return listed
}

// AllowsDimension reports whether its reports may be split by something. The number of rows alone would count the carriers.
func AllowsDimension(by string) bool { return lists(dimensions, by) }

// RefusedParameter returns the first parameter of a query that the account may not give, or "".
// That never depends on which carriers there are.
func RefusedParameter(operation string, query url.Values) string {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, value := range query[name] {
			if value != "" && !allowsParameter(operation, name, value) {
				return name
			}
		}
	}
	return ""
}

func allowsParameter(operation, name, value string) bool {
	switch {
	case !lists(routes[operation], name):
		return false
	case name == "error":
		return ErrorCode(strings.TrimSpace(value)) != ""
	case name == "by":
		return !slices.ContainsFunc(strings.Split(value, ","), func(by string) bool { return !AllowsDimension(by) })
	default:
		return true
	}
}

// lists reports whether a name is one of a list's, which are separated by spaces.
func lists(list, name string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == name {
			return true
		}
	}
	return false
}
