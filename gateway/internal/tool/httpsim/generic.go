package httpsim

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"
)

// generic plays a supplier of our own invention, with the habits of small ones: it answers
// a POST in JSON and a GET in text, and refuses a recipient inside a 200.
type generic struct{ *Supplier }

// genericFields are those of its answers and callbacks.
type genericFields struct {
	ID        string `json:"id,omitempty"`
	Reference string `json:"reference,omitempty"`
	From      string `json:"from,omitempty"`
	To        string `json:"to,omitempty"`
	Text      string `json:"text,omitempty"`
	Status    string `json:"status,omitempty"`
}

type genericAnswer struct {
	Result genericFields `json:"result"`
}

func (g generic) route(mux *http.ServeMux) {
	mux.HandleFunc("POST /send", func(w http.ResponseWriter, r *http.Request) {
		status, result := g.send(w, r)
		writeJSON(w, status, genericAnswer{result})
	})
	mux.HandleFunc("GET /send", func(w http.ResponseWriter, r *http.Request) {
		status, result := g.send(w, r)
		words := "OK " + result.ID
		if result.ID == "" {
			words = "ERROR " + result.Status
		}
		w.Header().Set("Content-Type", "text/plain")
		w.WriteHeader(status)
		_, _ = fmt.Fprintln(w, words) // it fails only if the client has gone
	})
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, r *http.Request) {
		status, result := g.poll(r)
		writeJSON(w, status, genericAnswer{result})
	})
}

func (g generic) authenticates(r *http.Request, f url.Values) bool {
	if key, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); isBearer {
		return g.admitsKey(key)
	}
	return g.admitsKey(f.Get("key"))
}

func (g generic) reject(status int, why string) (int, genericFields) {
	g.invalid.Add(1)
	return status, genericFields{Status: why}
}

func (g generic) send(w http.ResponseWriter, r *http.Request) (int, genericFields) {
	f, err := readFields(r)
	m := &Message{
		IDs: []string{g.newID()}, From: strings.TrimPrefix(f.Get("from"), "+"), To: strings.TrimPrefix(f.Get("to"), "+"),
		Reference: f.Get("reference"), CallbackURL: f.Get("callback"),
	}
	words := f.Get("text")
	switch {
	case err == nil && !g.authenticates(r, f):
		return g.reject(http.StatusUnauthorized, "bad_key")
	case err != nil, !isNumber(m.To, 3), words == "", !utf8.ValidString(words), m.CallbackURL != "" && !isURL(m.CallbackURL):
		return g.reject(http.StatusBadRequest, "bad_request")
	}
	m.setText(words)
	switch g.submit(w, m).Refusal {
	case BadNumber:
		return http.StatusOK, genericFields{Status: "invalid_number"}
	case OptedOut:
		return http.StatusOK, genericFields{Status: "opted_out"}
	case BadSender:
		return http.StatusOK, genericFields{Status: "invalid_sender"}
	case NoFunds:
		return http.StatusOK, genericFields{Status: "no_funds"}
	case Throttled:
		return http.StatusTooManyRequests, genericFields{Status: "throttled"}
	case Unavailable:
		return http.StatusServiceUnavailable, genericFields{Status: "unavailable"}
	case InternalError:
		return http.StatusInternalServerError, genericFields{Status: "internal_error"}
	}
	return http.StatusOK, genericFields{ID: m.IDs[0], Status: "accepted"}
}

func (g generic) poll(r *http.Request) (int, genericFields) {
	f := r.URL.Query()
	if !g.authenticates(r, f) {
		return g.reject(http.StatusUnauthorized, "bad_key")
	}
	g.polls.Add(1)
	m := g.history.find(f.Get("id"))
	if m == nil {
		return g.reject(http.StatusNotFound, "not_found")
	}
	return http.StatusOK, genericFields{ID: m.IDs[0], Status: m.state().state.String()}
}

func (g generic) status(m *Message, _ int, state State) (callback, bool) {
	report := genericFields{ID: m.IDs[0], Reference: m.Reference, To: m.To, Status: state.String()}
	return callback{url: m.CallbackURL, contentType: jsonType, body: toJSON(report)}, true
}

func (g generic) inbound(address string, m *Message) []callback {
	return []callback{{url: address, contentType: jsonType, body: toJSON(genericFields{ID: g.newID(), From: m.From, To: m.To, Text: m.Text})}}
}
