package twilioin

import (
	"bytes"
	"net/http"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
)

// ask returns what the JSON API answers to the account that has made r.
func ask[Answer any](e *Edge, r *http.Request, method, target string) (answer Answer, _ *twilio.Error) {
	question, err := http.NewRequestWithContext(r.Context(), method, target, http.NoBody)
	if err != nil {
		return answer, fromProblem(problem.Internal(r.Context(), e.Log, err))
	}
	kept := recorder{header: make(http.Header), status: http.StatusOK}
	e.API.ServeHTTP(&kept, question)
	if answer, err = peer.Decode[Answer](peer.Reply{Status: kept.status, Body: kept.Bytes()}); err != nil {
		return answer, fromProblem(err)
	}
	return answer, nil
}

// A recorder keeps an answer.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header { return r.header }

func (r *recorder) WriteHeader(status int) { r.status = status }
