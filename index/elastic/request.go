package elastic

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// maxErrorBody is how much is read of an answer other than success.
const maxErrorBody = 1 << 20

// ErrForbidden matches the error of a request whose login is wrong, or lacks a privilege.
var ErrForbidden = errors.New("elasticsearch does not allow the request")

// call makes one request and decodes the answer.
func call[Answer any](ctx context.Context, x *Index, request esapi.Request) (answer Answer, err error) {
	response, err := request.Do(ctx, x.client)
	if err != nil {
		return answer, fmt.Errorf("elasticsearch: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.IsError() {
		return answer, readError(response)
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("reading elasticsearch's answer: %w", err)
	}
	return answer, nil
}

func readError(response *esapi.Response) error {
	var body struct {
		Error    cause
		Failures []struct{ Cause cause } // in place of Error, from a deletion by query
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorBody)).Decode(&body) // a proxy's answer is not JSON
	if len(body.Failures) > 0 {
		body.Error = body.Failures[0].Cause
	}
	return &statusError{status: response.StatusCode, cause: body.Error}
}

// A statusError is an answer other than success, to a request or to one item of a bulk.
type statusError struct {
	status int
	cause  cause
}

// cause is how the cluster explains an error.
type cause struct {
	Type   string `json:"type"`
	Reason string `json:"reason"`
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("elasticsearch answered %d %s %s %s", e.status, http.StatusText(e.status), e.cause.Type, e.cause.Reason))
}

func (e *statusError) Is(target error) bool {
	// A block on an index is a 403 too.
	return target == ErrForbidden && (e.status == http.StatusUnauthorized || e.cause.Type == "security_exception")
}

// blamesDocument is false for other bad requests, such as a closed index or too
// many shards, which an operator can mend.
func (e *statusError) blamesDocument() bool {
	return e.cause.Type == "mapper_parsing_exception" || e.cause.Type == "document_parsing_exception" || strings.Contains(e.cause.Reason, "immense term")
}

// blamesIndex tells the failure of one index, which lasts, from that of a cluster that is busy or has no master.
func (e *statusError) blamesIndex() bool {
	switch e.status {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound:
		return true // it is closed or blocked, or may not be created
	case http.StatusTooManyRequests:
		return e.cause.Type == "cluster_block_exception" // its disk is full
	default:
		return e.cause.Type == "unavailable_shards_exception"
	}
}

func (e *statusError) blamesServerless() bool {
	return e.cause.Type == "illegal_argument_exception" && strings.Contains(e.cause.Reason, "serverless mode")
}

func hasStatus(err error, status int) bool {
	answer, ok := errors.AsType[*statusError](err)
	return ok && answer.status == status
}
