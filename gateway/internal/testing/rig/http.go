package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/index"
)

// Answer is an HTTP response, read whole.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// Do makes a request as a user. A body is sent as JSON, unless the pairs in header say otherwise.
func (r *Rig) Do(user, method, path, body string, header ...string) Answer {
	r.T.Helper()
	request, err := http.NewRequestWithContext(r.T.Context(), method, "http://"+r.HTTP+path, strings.NewReader(body))
	Must(r.T, err)
	request.Header.Set("Content-Type", "application/json")
	if user != "" {
		request.SetBasicAuth(user, Password)
	}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	Must(r.T, err)
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	Must(r.T, err)
	return Answer{response.StatusCode, response.Header, string(read)}
}

// Decode requires a successful answer, and returns its JSON.
func Decode[T any](t testing.TB, a Answer) (v T) {
	t.Helper()
	if a.Status >= http.StatusMultipleChoices {
		t.Fatalf("the gateway answered %d: %s", a.Status, a.Body)
	}
	Must(t, json.Unmarshal([]byte(a.Body), &v))
	return v
}

// Get returns a message, as the operator sees it.
func (r *Rig) Get(id string) index.Message {
	r.T.Helper()
	return Decode[index.Message](r.T, r.Do(Operator, http.MethodGet, "/v1/messages/"+id, ""))
}

// Search returns the first page for a query string, as the operator sees it.
func (r *Rig) Search(query string) []index.Message {
	r.T.Helper()
	return Decode[struct{ Messages []index.Message }](r.T, r.Do(Operator, http.MethodGet, "/v1/messages?"+query, "")).Messages
}

// Await waits until a message has a state and each of the events, and returns it.
func (r *Rig) Await(id, state string, events ...string) (m index.Message) {
	r.T.Helper()
	defer func() {
		if r.T.Failed() {
			r.T.Logf("message %s is %s after %v", id, m.State, Events(m))
		}
	}()
	Eventually(r.T, "a message to be "+state+" with "+strings.Join(events, ", "), func() bool {
		m = r.Get(id)
		return m.State == state && !slices.ContainsFunc(events, func(e string) bool { return !slices.Contains(Events(m), e) })
	})
	return m
}

// Events returns the names of a message's events.
func Events(m index.Message) (names []string) {
	for _, e := range m.Timeline {
		names = append(names, e.Event)
	}
	return names
}

// Metric returns one series, given as it is printed: smsgw_final_total{state="delivered"}.
func (r *Rig) Metric(series string) float64 {
	r.T.Helper()
	_, rest, found := strings.Cut(r.Do("", http.MethodGet, "/metrics", "").Body, "\n"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	n, err := strconv.ParseFloat(value, 64)
	if !found || err != nil {
		r.T.Fatalf("there is no metric %s", series)
	}
	return n
}
