//go:build integration

package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// A pager sends questions over HTTP that nobody answers, and learns from the webhook what became of them.
type pager struct {
	t   *testing.T
	url string

	mu    sync.Mutex
	pages map[string]*page // by reference
}

// A page is one question and its follow-up. Each list holds distinct values.
type page struct {
	accepted            bool
	numbers             [2]int      // of the question and of the follow-up
	ids, states         [2][]string // likewise
	outcomes, followUps []string    // of its group, and the groups that this led to
}

func newPager(t *testing.T) *pager {
	p := &pager{t: t, pages: make(map[string]*page)}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *pager) keys() string {
	return fmt.Sprintf("webhook = %q\nwebhook_events = [\"status\", \"group\"]\nwebhook_secret = \"whsec_%s\"", p.url, strings.Repeat("A", 32))
}

func note(list *[]string, values ...string) {
	*list = slices.Compact(slices.Sorted(slices.Values(append(*list, values...))))
}

func (p *pager) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Data struct {
			ID, Reference, State, Outcome string
			FollowUps                     []string `json:"follow_ups"`
			EscalatedFrom                 string   `json:"escalated_from"`
		}
	}
	err := json.NewDecoder(r.Body).Decode(&call)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch d, page := call.Data, p.pages[call.Data.Reference]; {
	case err != nil || page == nil: // its sender was killed halfway
		w.WriteHeader(http.StatusBadRequest)
	case d.Outcome != "":
		note(&page.outcomes, d.Outcome)
		note(&page.followUps, d.FollowUps...)
	default:
		step := min(len(d.EscalatedFrom), 1)
		note(&page.ids[step], d.ID)
		note(&page.states[step], d.State)
	}
}

// pageThrough keeps deadlines falling due on a node, before, during and after any fault.
func (p *pager) pageThrough(r *rig.Rig, ledger *rig.Ledger) (stop func()) {
	ctx, cancel := context.WithCancel(p.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			p.send(ctx, r, &page{numbers: [2]int{ledger.Next(), ledger.Next()}})
		}
	})
	stop = func() { cancel(); running.Wait() }
	p.t.Cleanup(stop)
	return stop
}

func (p *pager) send(ctx context.Context, r *rig.Rig, page *page) {
	n := page.numbers[0]
	p.mu.Lock()
	p.pages[strconv.Itoa(n)] = page
	p.mu.Unlock()
	body := fmt.Sprintf(`{"to": "3363998%04d", "text": "%d", "reference": "%[2]d", "accept": ["yes"], "respond_by": "%dms",
		"on_no_response": [{"to": "61491570156", "text": "%d", "reference": "%[2]d"}]}`, n%10_000, n, 100+n*37%2000, page.numbers[1])
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+r.HTTP+"/v1/messages", strings.NewReader(body))
	if err != nil {
		p.t.Error(err)
		return
	}
	request.SetBasicAuth(rig.App, rig.Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil { // it may have been stored or not
		return
	}
	_ = response.Body.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if page.accepted = response.StatusCode == http.StatusAccepted; !page.accepted && response.StatusCode != http.StatusServiceUnavailable {
		p.t.Errorf("node %s answered a page with %s, which is not retryable", r.Node, response.Status)
	}
}

// open returns the pages that have been acknowledged or heard of, and have yet to end.
func (p *pager) open() (open []page) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, page := range p.pages {
		heard := min(len(page.outcomes), 1) + min(len(page.ids[0]), 1) + min(len(page.ids[1]), 1)
		if heard < 3 && (page.accepted || heard > 0) {
			open = append(open, *page)
		}
	}
	return open
}

// settle requires that each page was escalated once, and that both its messages ended as the carrier said.
func (p *pager) settle() {
	p.t.Helper()
	defer func() {
		if open := p.open(); len(open) > 0 && p.t.Failed() {
			p.t.Logf("%d pages are open, such as %+v", len(open), open[0])
		}
	}()
	rig.Eventually(p.t, "every page to be escalated and reported", func() bool { return len(p.open()) == 0 })
	p.mu.Lock()
	defer p.mu.Unlock()
	accepted := 0
	for _, page := range p.pages {
		if page.accepted {
			accepted++
		} else if len(page.outcomes) == 0 || len(page.ids[0]) == 0 || len(page.ids[1]) == 0 {
			continue
		}
		if len(page.followUps) != 1 || len(page.ids[0]) != 1 || len(page.ids[1]) != 1 || !slices.Equal(page.outcomes, []string{"no_response"}) {
			p.t.Fatalf("a deadline did not fire exactly once: %+v", *page)
		}
		for step, n := range page.numbers {
			want := "delivered"
			if rig.Fate(n) != smpp.StateDelivered {
				want = "undeliverable"
			}
			rig.Equal(p.t, "the final states of "+page.ids[step][0], page.states[step], []string{want})
		}
	}
	if p.t.Logf("%d deadlines have fired once each", accepted); accepted == 0 {
		p.t.Error("no page was accepted")
	}
}
