package elastic_test

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/elastic"
)

func open(t *testing.T, c elastic.Config) *elastic.Index {
	t.Helper()
	c.Prefix = "smsgw"
	x, err := elastic.New(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Close() })
	return x
}

// mock returns the address of a server that answers a request's body with a status and a body.
func mock(t *testing.T, answer func(body string) (int, string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, text := answer(string(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func always(t *testing.T, status int, body string) string {
	return mock(t, func(string) (int, string) { return status, body })
}

func put(t *testing.T, addresses []string, texts ...string) (retry []string, outcome elastic.Outcome) {
	var messages []index.Message
	for i, text := range texts {
		messages = append(messages, index.Message{ID: fmt.Sprintf("%016x", i+1), Text: text})
	}
	outcome = open(t, elastic.Config{Addresses: addresses}).Put(t.Context(), messages)
	for _, m := range outcome.Retry {
		retry = append(retry, m.Text)
	}
	return retry, outcome
}

func taken(bulk string) (int, string) {
	return http.StatusOK, `{"items":[` + strings.Join(slices.Repeat([]string{`{"index":{"status":201}}`}, strings.Count(bulk, "\n")/2), ",") + `]}`
}

func TestEachItemOfABulkHasItsOwnFate(t *testing.T) {
	address := always(t, http.StatusOK, `{"items":[{"index":{"status":201}},{"index":{"status":409}},
		{"index":{"status":429,"error":{"type":"es_rejected_execution_exception"}}},
		{"index":{"status":400,"error":{"type":"document_parsing_exception","reason":"near 'private'"}}},
		{"index":{"status":400,"error":{"type":"illegal_argument_exception","reason":"Document contains at least one immense term"}}},
		{"index":{"status":400,"error":{"type":"index_closed_exception"}}}]}`)
	retry, outcome := put(t, []string{address}, "new", "stale", "busy", "private", "immense", "closed")
	if !slices.Equal(retry, []string{"busy", "closed"}) || outcome.Cause == nil || len(outcome.Rejected) != 2 || strings.Contains(fmt.Sprint(outcome.Rejected), "private") {
		t.Errorf("it retries %q for %v, and rejects %v", retry, outcome.Cause, outcome.Rejected)
	}
}

func TestFailedBulkIsRetriedWhole(t *testing.T) {
	for cause, address := range map[string]string{
		"429 Too Many Requests circuit_breaking_exception": always(t, http.StatusTooManyRequests, `{"error":{"type":"circuit_breaking_exception"}}`),
		"502 Bad Gateway": always(t, http.StatusBadGateway, "<html>"),
		"for 0 of 2":      always(t, http.StatusOK, "{}"),
		"reading":         always(t, http.StatusOK, "<html>"),
	} {
		if retry, outcome := put(t, []string{address}, "a", "b"); len(retry) != 2 || !strings.Contains(fmt.Sprint(outcome.Cause), cause) {
			t.Errorf("it retries %q for %v, want both for %s", retry, outcome.Cause, cause)
		}
	}
}

func TestTooLargeBulkIsHalvedDownToTheCulprit(t *testing.T) {
	stored := make(chan string, 10)
	address := mock(t, func(bulk string) (int, string) {
		if strings.Contains(bulk, "huge") {
			return http.StatusRequestEntityTooLarge, ""
		}
		for range strings.Count(bulk, `"small"`) {
			stored <- bulk
		}
		return taken(bulk)
	})
	if retry, outcome := put(t, []string{address}, "small", "small", "small", "huge", "small"); retry != nil || len(outcome.Rejected) != 1 || len(stored) != 4 {
		t.Errorf("%d are stored, and the outcome is %+v", len(stored), outcome)
	}
}

func TestAnotherNodeTakesWhatOneCannot(t *testing.T) {
	good, bad := mock(t, taken), always(t, http.StatusServiceUnavailable, "")
	for _, addresses := range [][]string{{good, bad}, {bad, good}} {
		if retry, outcome := put(t, addresses, "a"); retry != nil {
			t.Error(outcome.Cause)
		}
	}
}

func TestCredentialsGoOnlyToATrustedServer(t *testing.T) {
	seen := make(chan string, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("Authorization") + " " + r.URL.Path
		_, _ = io.WriteString(w, "{}")
	}))
	defer server.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	for want, c := range map[string]elastic.Config{"basic dtpw": {Username: "u", Password: "p"}, "apikey a2v5": {APIKey: "a2V5"}, "": {}} {
		c.Addresses = []string{server.URL + "/behind/"}
		if err := open(t, c).Install(t.Context()); err == nil || len(seen) > 0 {
			t.Fatal("an unknown certificate is trusted")
		}
		c.CA = ca
		if err := open(t, c).Install(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := <-seen; !strings.EqualFold(got, want+" /behind/_index_template/smsgw") {
			t.Errorf("the server saw %q, want %q", got, want)
		}
	}
}

func TestBadSettingIsNamedWithoutItsSecret(t *testing.T) {
	for want, c := range map[string]elastic.Config{"address 1": {Addresses: []string{"http://u:hunter2@[x"}}, "PEM": {CA: []byte("x")}} {
		if _, err := elastic.New(c); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want it to speak of %s", err, want)
		}
	}
}

func TestIndexThatTakesNoWritesIsToldFromABusyCluster(t *testing.T) {
	for answer, blocked := range map[string]bool{
		"400 index_closed_exception":          true,
		"400 validation_exception":            true, // too many shards
		"403 cluster_block_exception":         true,
		"403 security_exception":              true,
		"404 index_not_found_exception":       true,
		"429 cluster_block_exception":         true,
		"503 unavailable_shards_exception":    true,
		"429 es_rejected_execution_exception": false,
		"503 cluster_block_exception":         false, // no master
	} {
		status, kind, _ := strings.Cut(answer, " ")
		address := always(t, http.StatusOK, fmt.Sprintf(`{"items":[{"index":{"status":%s,"error":{"type":%q}}}]}`, status, kind))
		if retry, outcome := put(t, []string{address}, "a"); len(retry) != 1 || (outcome.Blocked["smsgw-2025.01.01"] != nil) != blocked {
			t.Errorf("%s gives %+v", answer, outcome)
		}
	}
}

func TestServerlessGetsATemplateWithoutTheSettingsThatItRefuses(t *testing.T) {
	address := mock(t, func(template string) (int, string) {
		if strings.Contains(template, "replicas") || strings.Contains(template, "shards") || !json.Valid([]byte(template)) {
			return http.StatusBadRequest, `{"error":{"type":"illegal_argument_exception","reason":"Settings [...] are not available when running in serverless mode"}}`
		}
		return http.StatusOK, "{}"
	})
	if err := open(t, elastic.Config{Addresses: []string{address}}).Install(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestMissingPrivilegeIsToldFromAnOutage(t *testing.T) {
	for address, forbidden := range map[string]bool{
		always(t, http.StatusForbidden, `{"error":{"type":"security_exception"}}`):      true,
		always(t, http.StatusForbidden, `{"error":{"type":"cluster_block_exception"}}`): false,
		always(t, http.StatusServiceUnavailable, ""):                                    false,
	} {
		_, err := open(t, elastic.Config{Addresses: []string{address}}).Erase(t.Context(), "447700900123", nil)
		if err == nil || errors.Is(err, elastic.ErrForbidden) != forbidden {
			t.Errorf("got %v, want it to be forbidden: %t", err, forbidden)
		}
	}
}
