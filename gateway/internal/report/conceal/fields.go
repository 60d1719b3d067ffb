package conceal

import (
	"encoding"
	"reflect"
	"strings"

	"github.com/smsgw/smsgw/index"
)

// fields are what the account sees of the API's answers: for each type, the names that its fields have in JSON.
// An embedded type has a line of its own. Messages and timelines are left to [Message].
var fields = map[string]string{
	"peer.Partial": "incomplete",

	"customer.AccountOverview": "name paused sender senders numbers limits binds",
	"customer.AccountLimits":   "rate burst max_binds max_parts max_backlog daily_cap monthly_cap recipient_limit recipient_period repeat_period countries prefixes deny_countries deny_prefixes",
	"customer.Allowance":       "limit used",
	"customer.AccountBind":     "mode peer state opened_at closed_at reason",
	"customer.Webhook":         "url events all_events callback_allow read_only has_secret secret",

	"find.Results":      "messages cursor stopped_early texts_since source",
	"find.MessageCount": "count more",
	"sending.Sent":      "messages preview timed_out",
	"sending.Preview":   "from to alphabet parts price refusal code",
	"sending.Group": "id account escalated_from respond_by outcome first_to_accept taken_by accept decline rule opt_out_words concluded_at recipients replies follow_ups " +
		"interventions can_acknowledge can_cancel timeline",
	"sending.GroupReply":       "id message at text counts_as why",
	"sending.Intervention":     "at action group reason messages",
	"sending.Recipient":        "to message state answer answered_at reply opted_out",
	"operate.Selection":        "matching done since until counted_at preview",
	"operate.SelectionPreview": "breakdown sample",
	"operate.Share":            "by value messages example",

	"prices.PricePage":         "currency prices cursor quote",
	"prices.Price":             "destination price from later",
	"prices.LaterPrice":        "from price",
	"prices.PriceQuote":        "price basis",
	"accounting.Balance":       "account balance currency prepaid reserved overdraft available low_balance low",
	"accounting.Credits":       "credits currency cursor",
	"accounting.Credit":        "number at amount note",
	"accounting.Statement":     "account currency from to zone opening_balance credited charged refunded closing_balance credits charges refunds",
	"accounting.CountryAmount": "country parts amount",

	"optout.OptOuts": "opt_outs cursor",
	"optout.OptOut":  "number account since reason message",

	"keys.Keys":   "keys",
	"keys.Key":    "id name scope created_at created_by expires_at expired last_used_at",
	"keys.NewKey": "secret",

	"accounting.Usage":    "from to zone rows currency",
	"accounting.UsageKey": "day account country",
	"accounting.UsageRow": "messages parts delivered failed submitted in_doubt inbound billable_parts revenue",
	"traffic.Chart":       "step_seconds since all series omitted incomplete",
	"traffic.Line":        "name total points",
	"traffic.Point":       "at submitted delivered failed delivery_rate sent missing delay_p50 delay_p95 delay_p99",
}

// Answer returns a copy of one of the API's answers, in which every field that is not listed is empty.
func Answer[T any](answer T) (shown T) {
	project(reflect.ValueOf(&shown).Elem(), reflect.ValueOf(&answer).Elem())
	return shown
}

// project copies what is listed into an empty value of the same type.
func project(to, from reflect.Value) {
	switch t := from.Type(); {
	case from.IsZero():
	case t == reflect.TypeFor[index.Message]():
		m, _ := reflect.TypeAssert[index.Message](from)
		to.Set(reflect.ValueOf(Message(m)))
	case t == reflect.TypeFor[[]index.Event]():
		timeline, _ := reflect.TypeAssert[[]index.Event](from)
		to.Set(reflect.ValueOf(events(timeline)))
	case t.Kind() == reflect.Interface:
		inner := reflect.New(from.Elem().Type()).Elem()
		project(inner, from.Elem())
		to.Set(inner)
	case t.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		project(to.Elem(), from.Elem())
	case t.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(t, from.Len(), from.Len()))
		for i := range from.Len() {
			project(to.Index(i), from.Index(i))
		}
	case t.Kind() == reflect.Map, t.Kind() == reflect.Array: // no list can name what they hold
	case t.Kind() == reflect.Struct && !t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		projectFields(to, from)
	default: // a single value, such as a number or a time
		to.Set(from)
	}
}

func projectFields(to, from reflect.Value) {
	t := from.Type()
	listed := fields[t.String()]
	for i := range t.NumField() {
		f := t.Field(i)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		embedded := f.Anonymous && name == ""
		if f.IsExported() && (embedded || lists(listed, name)) {
			project(to.Field(i), from.Field(i))
		}
	}
}
