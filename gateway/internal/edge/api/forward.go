package api

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/index"
)

// askAgainAfter is the pause before a wait that was cut off goes on.
const askAgainAfter = 200 * time.Millisecond

// forward has a request about one thing answered where that thing is, and lets the other routes repeat theirs.
func (a *API) forward(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	c := call{method: r.Method, path: r.URL.EscapedPath(), query: r.URL.Query()}
	if c.method == http.MethodHead {
		c.method = http.MethodGet
	}
	here := func() { next(huma.WithValue(ctx, callKey{}, c)) }
	p, elsewhere := a.holder(ctx.Operation().Path, ctx.Param("id"))
	if !elsewhere || (ctx.Operation().OperationID == "get-message" && c.query.Get("wait") != "") { // that is for awaitElsewhere
		here()
		return
	}
	var err error
	if c.body, err = io.ReadAll(io.LimitReader(r.Body, maxBody+1)); err != nil {
		refuse(ctx, w, http.StatusBadRequest, "the body is incomplete")
		return
	}
	switch answer, err := a.promptly(ctx.Context(), p, c); {
	case isUnknown(err): // so the answer is the one for any id that was never given
		r.Body = io.NopCloser(bytes.NewReader(c.body))
		here()
	case err != nil:
		w.Header().Set("Retry-After", retryAfter)
		refuse(ctx, w, http.StatusServiceUnavailable, silence(p)+"; try again shortly")
	default:
		for _, name := range [...]string{"Content-Type", "Content-Disposition", "Retry-After"} {
			w.Header()[name] = answer.header[name]
		}
		ctx.SetStatus(answer.status)
		_, _ = w.Write(answer.body) // the caller has gone
	}
}

// refuse is [Problem] with a status that the audit sees.
func refuse(ctx huma.Context, w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", problemType)
	ctx.SetStatus(status)
	writeProblem(w, status, detail)
}

// holder returns who has what a route's id names, if that is not this journal or node.
func (a *API) holder(route, typed string) (p party, elsewhere bool) {
	switch {
	case strings.HasPrefix(route, "/v1/messages/{id}"), strings.HasPrefix(route, "/v1/groups/{id}"):
		if id := parseID(typed); id != 0 && id.Journal() != a.Journal {
			return a.journal(id.Journal()), true
		}
	case strings.HasPrefix(route, "/v1/binds/{id}"):
		id, err := strconv.ParseUint(typed, 10, 64)
		for _, node := range a.nodes() {
			if err == nil && uint64(node.journal) == id%bindRadix && node.journal != a.Journal {
				return node, true
			}
		}
	}
	return party{}, false
}

// awaitElsewhere waits for a message of another journal, through any change of its host.
func (a *API) awaitElsewhere(ctx context.Context, p party, w wait) (index.Message, error) {
	c := callOf(ctx)
	waiting, cancel := context.WithTimeout(ctx, w.timeout) // a new host would begin the timeout anew
	defer cancel()
	for waiting.Err() == nil {
		r, err := a.exchange(waiting, p, c)
		if isUnknown(err) {
			break
		} else if err == nil && r.status != http.StatusServiceUnavailable {
			return decode[index.Message](r)
		}
		sleep.For(waiting, askAgainAfter)
	}
	c.query = nil
	m, err := ask[index.Message](context.WithoutCancel(ctx), a, p, c) // as it stands, even if this node has begun to stop
	if isUnknown(err) {
		return m, errNoMessage()
	} else if isAway(err) {
		return m, unavailable(silence(p) + "; try again shortly")
	}
	return m, err
}
