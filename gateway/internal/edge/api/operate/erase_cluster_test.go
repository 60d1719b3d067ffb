package operate

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// journals are a cluster in which each journal erases one message and keeps one, whose id is the journal's number.
type journals struct {
	peer.Cluster
	firstRound map[uint16]int // the status of those that do not answer it with 200

	mu    sync.Mutex
	asked []string
}

func (*journals) View() nodes.View {
	return nodes.View{Journals: []nodes.JournalView{{Number: 1}, {Number: 2}, {Number: 3}}}
}

func (j *journals) Ask(_ context.Context, journal uint16, r *http.Request) (*http.Response, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	response := &http.Response{StatusCode: http.StatusOK}
	answer := "true"
	switch r.URL.Path {
	case eraseStoredPath:
		j.asked = append(j.asked, fmt.Sprint("stored ", journal))
		response.StatusCode = max(j.firstRound[journal], http.StatusOK)
		answer = fmt.Sprintf(`{"erased":1,"kept":[%d],"export":"smsgw"}`, journal)
	case erasePath:
		j.asked = append(j.asked, fmt.Sprint("both ", journal))
		answer = `{"erased":1,"indexed":5,"open":1}`
	case eraseIndexedPath:
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		j.asked = append(j.asked, string(body))
		answer = "3"
	}
	response.Body = io.NopCloser(strings.NewReader(answer))
	return response, nil
}

func TestDocumentsAreDeletedOnlyAfterEveryJournalHasErased(t *testing.T) {
	for name, c := range map[string]struct {
		firstRound map[uint16]int
		then       string
		want       Erased
		fails      bool
	}{
		"one deletion spares all that is kept": {then: `, {"number":"447700900123","keep":[1,2,3]}`, want: Erased{Erased: 3, Indexed: 3, Open: 3}},
		"an older node goes last":              {firstRound: map[uint16]int{2: 404}, then: ", both 2", want: Erased{Erased: 3, Indexed: 5, Open: 3}},
		"a failure calls the deletion off":     {firstRound: map[uint16]int{2: 503}, want: Erased{Erased: 2, Open: 2}, fails: true},
	} {
		cluster := &journals{firstRound: c.firstRound}
		got, err := eraseInCluster(t.Context(), &peer.Client{Cluster: cluster, Journal: 1}, "447700900123", nil)
		if asked := strings.Join(cluster.asked, ", "); asked != "stored 1, stored 2, stored 3"+c.then || got != c.want || (err != nil) != c.fails {
			t.Errorf("%s: it asked %s, and gives %+v, %v", name, asked, got, err)
		}
	}
}
