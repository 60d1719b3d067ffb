package httpout

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/link"
)

// restAfterFailure is how long polls pause after one has failed.
const restAfterFailure = time.Second

// Poll asks a carrier for statuses, and returns once the final ones are stored. It says how long the carrier should then be left alone.
func (e *Edge) Poll(p link.Poll) (rest time.Duration) {
	s := e.supplier(p.Carrier)
	if s == nil {
		return restAfterFailure
	}
	for _, id := range p.IDs {
		if wait := s.heldBack(); wait > 0 {
			return wait
		}
		if rest := s.poll(context.Background(), id, p); rest > 0 {
			return rest
		}
	}
	return 0
}

func (s *supplier) poll(ctx context.Context, id string, p link.Poll) (rest time.Duration) {
	kind, polls := s.kind.(poller)
	if !polls {
		return 0
	}
	for _, r := range kind.poll(id, p.Age) {
		a, err := s.call(ctx, r)
		switch {
		case err != nil:
			return restAfterFailure
		case a.status == http.StatusNotFound: // it no longer knows this message, which says nothing of the others
			continue
		case !a.ok():
			return max(s.holdBack(a.retryAfter), restAfterFailure)
		}
		var final notices
		found := false
		for _, reported := range kind.readPoll(id, a.field) {
			if reported.id == id {
				found = true
				reported.handset = cmp.Or(reported.handset, p.To)
			}
			if receipt, _ := s.dialect.Load().Read(reported.pdu()); receipt.State.Final() {
				final.statuses = append(final.statuses, reported)
			}
		}
		if !s.deliver(ctx, final) {
			return restAfterFailure
		}
		if found {
			break
		}
	}
	return 0
}
