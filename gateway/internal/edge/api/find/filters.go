package find

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
)

// Filters select messages. All that are given must match.
type Filters struct {
	Q         string    `query:"q" maxLength:"255" doc:"A number, a sender, our id, a carrier's id, a reference, or words of the text."`
	Text      string    `query:"text" maxLength:"255" doc:"Words that the text must all have."`
	To        string    `query:"to" maxLength:"255" doc:"The recipient, as typed."`
	From      string    `query:"from" maxLength:"255" doc:"The sender, as typed."`
	CarrierID string    `query:"carrier_id" maxLength:"255" doc:"The id that the carrier gave to any part, in its response or in a receipt."`
	Reference string    `query:"reference" maxLength:"255" doc:"The application's own reference."`
	State     string    `query:"state" maxLength:"255" doc:"One state, or several with commas. failed stands for all in which the handset is known not to have the message."`
	Error     string    `query:"error" maxLength:"64" doc:"The carrier's error code."`
	Code      string    `query:"code" maxLength:"64" doc:"The code of a refusal, such as opted_out or cap_reached."`
	Direction string    `query:"direction" enum:"outbound,inbound,receipt"`
	Carrier   string    `query:"carrier" maxLength:"64" doc:"The carrier that has or last had it, or that it waits for."`
	Group     string    `query:"group"`
	ReplyTo   string    `query:"reply_to"`
	Since     time.Time `query:"since" doc:"Accepted at or after this time."`
	Until     time.Time `query:"until" doc:"Accepted before this time."`
	Last      string    `query:"last" maxLength:"32" doc:"Accepted no longer ago than this, such as 15m, 1h or 7d."`
	access.AccountParameter
}

// Criteria are what filters ask for, once they are checked.
type Criteria struct {
	index.Query                  // without a state
	States      []timeline.State // none stands for any
	Typed       string           // into the search box

	mayKnowCarriers bool
}

// Criteria keeps an account to its own messages.
func (f *Filters) Criteria(ctx context.Context) (c Criteria, err error) {
	c = Criteria{Typed: strings.TrimSpace(f.Q), mayKnowCarriers: !access.HidesCarriers(ctx), Query: index.Query{
		To: strings.TrimSpace(f.To), From: strings.TrimSpace(f.From), CarrierID: strings.TrimSpace(f.CarrierID), Reference: f.Reference,
		Error: strings.TrimSpace(f.Error), Direction: f.Direction, Carrier: f.Carrier, Until: f.Until,
		Code: strings.ToLower(strings.TrimSpace(f.Code)), Words: index.Words(f.Text),
	}}
	switch hasText := strings.TrimSpace(f.Text) != ""; {
	case c.Code != "" && !slices.Contains(refusal.Codes(), refusal.Code(c.Code)):
		return c, problem.Invalid("query.code", fmt.Sprintf("use one of %v", refusal.Codes()))
	case hasText && access.HidesText(ctx): // a search would tell a hidden text, one guess at a time
		return c, problem.Invalid("query.text", "this login has hide_text, so it cannot search texts")
	case hasText && c.Words == nil:
		return c, problem.Invalid("query.text", "give at least one word; punctuation is not searched")
	}
	if c.States, err = parseStates(f.State); err != nil {
		return c, err
	}
	if c.Since, err = endpoint.Since(f.Since, f.Last, time.Now()); err != nil {
		return c, err
	}
	if c.Group, err = endpoint.QueryID("group", f.Group); err != nil {
		return c, err
	}
	if c.ReplyTo, err = endpoint.QueryID("reply_to", f.ReplyTo); err != nil {
		return c, err
	}
	c.Account, err = access.Account(ctx, f.Account)
	return c, err
}

func parseStates(typed string) (states []timeline.State, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(typed), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		switch state, ok := timeline.ParseState(name); {
		case name == "failed":
			for state := timeline.Delivered; state <= timeline.Refused; state++ {
				if state.Failed() {
					states = append(states, state)
				}
			}
		case !ok || state == timeline.Enroute || state == timeline.Accepted || state >= timeline.Closed:
			return nil, problem.Invalid("query.state", "use scheduled, queued, sent, received, delivered, undeliverable, expired, rejected, "+
				"deleted, unknown, cancelled, refused or failed, or for receipts without a message parked, matched or unmatched")
		default:
			states = append(states, state)
		}
	}
	if states == nil && typed != "" {
		return nil, problem.Invalid("query.state", "name at least one state")
	}
	slices.Sort(states)
	return slices.Compact(states), nil
}

// Exact returns the queries that together find all that matches, but for the texts that have the typed words.
func (c Criteria) Exact() (all []index.Query) {
	for _, q := range c.eachState() {
		if c.Typed == "" {
			all = append(all, q)
		} else {
			all = append(all, search.Readings(q, c.Typed, c.mayKnowCarriers)...)
		}
	}
	return all
}

// InText returns the queries for those texts.
func (c Criteria) InText() (all []index.Query) {
	for _, q := range c.eachState() {
		if q, ok := search.InText(q, c.Typed); ok {
			all = append(all, q)
		}
	}
	return all
}

func (c Criteria) eachState() []index.Query {
	all := slices.Repeat([]index.Query{c.Query}, max(len(c.States), 1))
	for i, state := range c.States {
		all[i].State = state
	}
	return all
}
