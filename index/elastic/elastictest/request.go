package elastictest

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// Do makes a request that must succeed, and returns its answer with each run of white space as one space.
func Do(t testing.TB, method, url, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s gives %s: %s", method, url, response.Status, answer)
	}
	return strings.Join(strings.Fields(string(answer)), " ")
}
