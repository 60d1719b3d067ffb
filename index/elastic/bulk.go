package elastic

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// A document is a message with the normal forms that searches compare.
// Every index maps Keys, so a filter on a new kind of key works in those made from an earlier template too.
type document struct {
	index.Message
	Keys []string `json:"keys"`
}

func toKey(typed string) string     { return "to " + timeline.AddressKey(typed) }
func fromKey(typed string) string   { return "from " + timeline.AddressKey(typed) }
func errorKey(code string) string   { return "error " + timeline.CarrierKey(code) }
func codeKey(code string) string    { return "code " + code }
func wordKey(word string) string    { return "word " + word }
func carrierIDKey(id string) string { return "carrier_id " + timeline.CarrierKey(id) }

// shardTimeout is how long a write waits for an index whose shard is unavailable. The other indices' answers wait with it.
const shardTimeout = 10 * time.Second

// Outcome is what became of the messages of one [Index.Put] that were not stored.
type Outcome struct {
	// Retry holds those that may succeed later, and Cause says why one of them failed.
	Retry []index.Message
	Cause error
	// Rejected has an error for each that the cluster will never take.
	Rejected []error
	// Blocked says, by name, why an index takes no writes until it is mended: it may be
	// closed or read-only, for example. Its messages are in Retry, and [Index.NameFor] tells them apart.
	Blocked map[string]error
}

type bulkAnswer struct {
	Items []struct {
		Index struct {
			Status int
			Error  cause
		}
	}
}

// Put writes messages in bulk. The caller should back off before it puts
// [Outcome.Retry] again, since the usual cause is a cluster that is overloaded.
func (x *Index) Put(ctx context.Context, messages []index.Message) Outcome {
	var outcome Outcome
	x.put(ctx, messages, &outcome)
	return outcome
}

func (x *Index) put(ctx context.Context, messages []index.Message, outcome *Outcome) {
	body, err := x.bulkBody(messages)
	if err != nil {
		outcome.Rejected = append(outcome.Rejected, err)
		return
	}
	answer, err := call[bulkAnswer](ctx, x, esapi.BulkRequest{
		Body:       bytes.NewReader(body),
		Header:     http.Header{"Content-Type": {"application/x-ndjson"}},
		Timeout:    shardTimeout,
		FilterPath: []string{"items.*.status", "items.*.error"},
	})
	if err == nil && len(answer.Items) != len(messages) {
		err = fmt.Errorf("elasticsearch answered for %d of %d documents", len(answer.Items), len(messages))
	}
	switch tooLarge := hasStatus(err, http.StatusRequestEntityTooLarge); {
	case tooLarge && len(messages) == 1:
		outcome.Rejected = append(outcome.Rejected, fmt.Errorf("message %s: %w", messages[0].ID, err))
	case tooLarge:
		x.put(ctx, messages[:len(messages)/2], outcome)
		x.put(ctx, messages[len(messages)/2:], outcome)
	case err != nil:
		outcome.Retry = append(outcome.Retry, messages...)
		outcome.Cause = err
	default:
		for i, item := range answer.Items {
			x.judge(&messages[i], &statusError{status: item.Index.Status, cause: item.Index.Error}, outcome)
		}
	}
}

// judge adds the answer for one message to the outcome.
func (x *Index) judge(m *index.Message, answer *statusError, outcome *Outcome) {
	switch {
	case answer.status < http.StatusMultipleChoices:
		return
	case answer.status == http.StatusConflict: // it already has a later version
		return
	case answer.blamesDocument():
		// The reason is left out because it quotes the document.
		outcome.Rejected = append(outcome.Rejected, fmt.Errorf("message %s does not fit the index's mapping", m.ID))
		return
	case answer.blamesIndex():
		if outcome.Blocked == nil {
			outcome.Blocked = make(map[string]error)
		}
		id, _, _ := timeline.ParseID(m.ID) // bulkBody has checked it
		outcome.Blocked[x.NameFor(id)] = answer
	}
	outcome.Retry = append(outcome.Retry, *m)
	outcome.Cause = answer
}

func (x *Index) bulkBody(messages []index.Message) ([]byte, error) {
	var body bytes.Buffer
	lines := json.NewEncoder(&body)
	for _, m := range messages {
		id, _, ok := timeline.ParseID(m.ID)
		if !ok {
			return nil, fmt.Errorf("%q is not a message id", m.ID)
		}
		// A deletion counts as a version, so under "external" a deleted document would refuse its message's next event.
		fmt.Fprintf(&body, `{"index":{"_index":%q,"_id":%q,"version":%d,"version_type":"external_gte"}}`+"\n", x.NameFor(id), m.ID, len(m.Timeline))
		doc := document{Message: m, Keys: []string{toKey(m.To), fromKey(m.From), errorKey(m.Error)}}
		if m.Code != "" {
			doc.Keys = append(doc.Keys, codeKey(m.Code))
		}
		for _, word := range index.Words(m.Text) {
			doc.Keys = append(doc.Keys, wordKey(word))
		}
		for _, carrierID := range m.CarrierIDs {
			doc.Keys = append(doc.Keys, carrierIDKey(carrierID))
		}
		if err := lines.Encode(doc); err != nil {
			return nil, fmt.Errorf("message %s: %w", m.ID, err)
		}
	}
	return body.Bytes(), nil
}
