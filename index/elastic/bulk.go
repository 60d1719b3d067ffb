package elastic

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// A document is a message with the normal forms that searches compare.
type document struct {
	index.Message
	Keys []string `json:"keys"`
}

func toKey(typed string) string     { return "to " + timeline.AddressKey(typed) }
func fromKey(typed string) string   { return "from " + timeline.AddressKey(typed) }
func errorKey(code string) string   { return "error " + timeline.CarrierKey(code) }
func wordKey(word string) string    { return "word " + word }
func carrierIDKey(id string) string { return "carrier_id " + timeline.CarrierKey(id) }

// Outcome is what became of the messages of one [Index.Put] that were not stored.
type Outcome struct {
	// Retry holds those that may succeed later, and Cause says why one of them failed.
	Retry []index.Message
	Cause error
	// Rejected has an error for each that the cluster will never take.
	Rejected []error
}

// Put writes messages in bulk. The caller should back off before it puts
// [Outcome.Retry] again, since the usual cause is a cluster that is overloaded.
func (x *Index) Put(ctx context.Context, messages []index.Message) Outcome {
	body, err := x.bulkBody(messages)
	if err != nil {
		return Outcome{Rejected: []error{err}}
	}
	answer, err := call[struct {
		Items []struct {
			Index struct {
				Status int
				Error  cause
			}
		}
	}](ctx, x, http.MethodPost, "/_bulk?filter_path=items.*.status,items.*.error", body)
	if failure, ok := errors.AsType[*statusError](err); ok && failure.status == http.StatusRequestEntityTooLarge {
		return x.putHalves(ctx, messages, err)
	}
	if err == nil && len(answer.Items) != len(messages) {
		err = fmt.Errorf("elasticsearch answered for %d of %d documents", len(answer.Items), len(messages))
	}
	if err != nil {
		return Outcome{Retry: messages, Cause: err}
	}
	var outcome Outcome
	for i, item := range answer.Items {
		failure := &statusError{item.Index.Status, item.Index.Error}
		switch {
		case failure.status < http.StatusMultipleChoices:
		case failure.status == http.StatusConflict: // it already has this version or a later one
		case failure.cause.blamesDocument():
			// The reason is left out because it quotes the document.
			outcome.Rejected = append(outcome.Rejected, fmt.Errorf("message %s does not fit the index's mapping", messages[i].ID))
		default:
			outcome.Retry, outcome.Cause = append(outcome.Retry, messages[i]), failure
		}
	}
	return outcome
}

// blamesDocument is false for other bad requests, such as a closed index or too
// many shards, which an operator can mend.
func (c cause) blamesDocument() bool {
	return c.Type == "mapper_parsing_exception" || c.Type == "document_parsing_exception" || strings.Contains(c.Reason, "immense term")
}

func (x *Index) putHalves(ctx context.Context, messages []index.Message, tooLarge error) Outcome {
	if len(messages) == 1 {
		return Outcome{Rejected: []error{fmt.Errorf("message %s: %w", messages[0].ID, tooLarge)}}
	}
	a, b := x.Put(ctx, messages[:len(messages)/2:len(messages)/2]), x.Put(ctx, messages[len(messages)/2:])
	return Outcome{append(a.Retry, b.Retry...), errors.Join(a.Cause, b.Cause), append(a.Rejected, b.Rejected...)}
}

func (x *Index) bulkBody(messages []index.Message) ([]byte, error) {
	var body bytes.Buffer
	lines := json.NewEncoder(&body)
	for _, m := range messages {
		id, _, ok := timeline.ParseID(m.ID)
		if !ok {
			return nil, fmt.Errorf("%q is not a message id", m.ID)
		}
		fmt.Fprintf(&body, `{"index":{"_index":%q,"_id":%q,"version":%d,"version_type":"external"}}`+"\n", x.nameFor(id), m.ID, len(m.Timeline))
		doc := document{m, []string{toKey(m.To), fromKey(m.From), errorKey(m.Error)}}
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
