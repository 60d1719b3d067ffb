package console

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/operate"
)

// A bulkAction is one on the messages that match a filter, whose count stands for %s.
// The first post counts them, and the second, which brings that count, acts.
type bulkAction struct {
	route, done, none string
	confirmation
}

var (
	cancelMany = bulkAction{"/v1/messages/cancel", "Cancelled %s.", "No waiting message matches", confirmation{
		Question: "Cancel %s?", Verb: "Yes, cancel", Grave: true,
		Effect: "They will never be sent. Any that a carrier takes meanwhile go on, and so do those accepted after this count.",
	}}
	replayMany = bulkAction{"/v1/messages/replay", "Replaying the notifications of %s.", "No message there has a notification to replay", confirmation{
		Question: "Replay the notifications of %s?", Verb: "Replay", Grave: true,
		Effect: "Their applications get the final receipts and webhooks again. Nothing is sent to a handset.",
	}}
)

func (b bulkAction) page(v *visit) error {
	query, err := v.filters()
	if err != nil {
		return err
	}
	count := v.params("count")
	maps.Copy(query, count)
	selection, err := ask[operate.Selection](v, http.MethodPost, address(b.route, query), nil)
	if err != nil {
		return err
	} else if len(count) > 0 {
		return v.done("/act", fmt.Sprintf(b.done, counted(selection.Done, "message")))
	}
	c := b.confirmation
	if c.Question = fmt.Sprintf(c.Question, counted(selection.Matching, "message")); selection.Matching == 0 {
		c = confirmation{Question: b.none}
	}
	query.Set("until", selection.Until.Format(time.RFC3339Nano))
	for _, name := range slices.Sorted(maps.Keys(query)) {
		shown := fact{capital(name), query.Get(name)}
		if t, ok := v.parseTime(shown.Value); ok && (name == "since" || name == "until") {
			shown.Value = v.In(t).Format(time.DateTime)
		}
		c.Shown = append(c.Shown, shown)
	}
	query.Set("count", strconv.Itoa(selection.Matching))
	c.Fields, c.Back = query, "/act"
	return render(v, "confirm", c)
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
		return render(v, "confirm", c)
	}
	erased, err := ask[operate.Erased](v, http.MethodPost, "/v1/erase", must(json.Marshal(request)))
	if err != nil {
		return err
	}
	notice := "Erased " + counted(erased.Erased, "message")
	if erased.Indexed > 0 {
		notice += ", and " + counted(erased.Indexed, "document") + " in Elasticsearch"
	}
	if erased.Open > 0 {
		notice += ". Left " + counted(erased.Open, "open message") + "; erase the number again later, or with its open messages"
	}
	return v.done("/act", notice+".")
}
