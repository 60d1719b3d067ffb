package console

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/operate"
)

// A bulkAction is one on the messages that match a filter, whose count stands for %s.
// The first post counts them, and the second, which brings that count, acts.
type bulkAction struct {
	route, done, none string
	repeats           bool // a second request would do it again
	confirmation
}

var (
	cancelMany = bulkAction{route: "/v1/messages/cancel", done: "Cancelled %s.", none: "No waiting message matches", confirmation: confirmation{
		Question: "Cancel %s?", Verb: "Yes, cancel", Grave: true,
		Effect: "They will never be sent. Any that a carrier takes meanwhile go on, and so do those accepted after this count.",
	}}
	replayMany = bulkAction{route: "/v1/messages/replay", done: "Replaying the receipts of %s.", none: "Nothing there can be replayed", repeats: true, confirmation: confirmation{
		Question: "Replay the receipts of %s?", Verb: "Replay", Grave: true,
		Effect: "Their applications get the final receipts and webhooks again. Nothing is sent to a handset.",
	}}
)

// A breakdown is how the messages of an action divide by one field.
type breakdown struct {
	By     string
	Shares []operate.Share
	Others int
}

func (b bulkAction) page(v *visit) error {
	query, err := v.filters()
	if err != nil {
		return err
	}
	counts := v.params("count", "counted_at")
	maps.Copy(query, counts)
	selection, err := ask[operate.Selection](v, http.MethodPost, address(b.route, query), nil)
	switch {
	case err != nil:
		return err
	case !counts.Has("count"):
		return render(v, "confirm", b.confirmationOf(v, query, selection))
	case selection.Done == 0:
		return v.warn("/act", "Nothing was left to do. If you clicked twice, the first click did it; the audit log has its count.")
	default:
		return v.done("/act", fmt.Sprintf(b.done, counted(selection.Done, "message")))
	}
}

// confirmationOf fixes the times of the count, so that the action takes no other messages.
func (b bulkAction) confirmationOf(v *visit, query url.Values, s operate.Selection) confirmation {
	c := b.confirmation
	c.Question = fmt.Sprintf(c.Question, counted(s.Matching, "message"))
	if s.Matching == 0 {
		c = confirmation{Question: b.none}
	}
	c.Back = address("/act", query)
	c.Fields = with(query, "until", s.Until.Format(time.RFC3339Nano))
	if query.Has("last") {
		c.Fields = with(with(c.Fields, "last", ""), "since", s.Since.Format(time.RFC3339Nano))
	}
	for _, f := range v.describeFilters(c.Fields) {
		c.Shown = append(c.Shown, f.fact)
	}
	c.Fields.Set("count", strconv.Itoa(s.Matching))
	if b.repeats {
		c.Fields.Set("counted_at", s.CountedAt.Format(time.RFC3339Nano))
	}
	c.Messages = s.Preview.Sample
	for _, share := range s.Preview.Breakdown {
		if len(c.Breakdown) == 0 || c.Breakdown[len(c.Breakdown)-1].By != share.By {
			c.Breakdown = append(c.Breakdown, breakdown{By: share.By, Others: s.Matching})
		}
		last := &c.Breakdown[len(c.Breakdown)-1]
		last.Shares = append(last.Shares, share)
		last.Others -= share.Messages
	}
	return c
}

// erase takes the number in a form both times, so that it stays out of the browser's history and a proxy's log.
func erase(v *visit) error {
	request := operate.Erasure{Number: v.Param("number"), Force: v.Param("force") != ""}
	if v.Param("confirmed") == "" {
		c := confirmation{
			Question: "Erase the data of " + request.Number + "?", Verb: "Erase for good", Grave: true, Back: "/act",
			Effect: "Every finished message to or from this number is removed, in Elasticsearch too. Usage stays, and so does an opt-out.",
			Fields: url.Values{"number": {request.Number}, "force": {v.Param("force")}, "confirmed": {"yes"}},
		}
		if request.Force {
			c.Effect += " Open messages are removed as well: they are not sent, and get no receipt."
		}
		return v.confirm(c)
	}
	erased, err := ask[operate.Erased](v, http.MethodPost, "/v1/erase", must(json.Marshal(request)))
	if err != nil {
		return err
	}
	if erased == (operate.Erased{}) {
		return v.warn("/act", "No message to or from this number was found, so nothing was erased. Give the number with its country code.")
	}
	notice := "Erased " + counted(erased.Erased, "message")
	if erased.Indexed > 0 {
		notice += ", and " + counted(erased.Indexed, "document") + " in Elasticsearch"
	}
	if erased.Open > 0 {
		return v.warn("/act", notice+". Left "+counted(erased.Open, "open message")+"; erase the number again later, or with its open messages.")
	}
	return v.done("/act", notice+".")
}
