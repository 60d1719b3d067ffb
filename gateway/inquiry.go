package gateway

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"net/http"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/smpp"
)

// inquiryPath is where a node asks a journal about an application's query_sm, cancel_sm or replace_sm.
const inquiryPath = "/smpp"

// Inquire asks the journal that an id names. Without an id it asks all, and succeeds if any does.
func (f clusterCore) Inquire(ctx context.Context, q smppin.Inquiry, done func(smppin.Answer)) {
	journals, _ := f.node.Journals()
	if id, _, _ := timeline.ParseID(q.MessageID()); q.Cancel == nil || q.MessageID() != "" {
		if s := f.home(); s != nil && s.db.Number == id.Journal() && s.users.TryRLock() {
			defer s.users.RUnlock()
			s.inquiries.Inquire(ctx, q, done)
			return
		}
		journals = []uint16{id.Journal()}
	}
	go func() {
		best := smppin.Answer{Status: smpp.StatusQueueFull}
		for i, journal := range journals {
			if answer := f.inquireAt(ctx, journal, q); answer.Status == smpp.StatusQueueFull {
				best = answer
				break
			} else if i == 0 || answer.Status == smpp.StatusOK {
				best = answer
			}
		}
		done(best)
	}()
}

func (f clusterCore) inquireAt(ctx context.Context, journal uint16, q smppin.Inquiry) (answer smppin.Answer) {
	var body bytes.Buffer
	var response *http.Response
	err := gob.NewEncoder(&body).Encode(q)
	request, requestErr := http.NewRequestWithContext(ctx, http.MethodPost, inquiryPath, &body)
	if err = errors.Join(err, requestErr); err == nil {
		response, err = f.node.Ask(ctx, journal, request)
	}
	if err == nil {
		err = errors.Join(gob.NewDecoder(response.Body).Decode(&answer), response.Body.Close())
	}
	if errors.Is(err, nodes.ErrUnknown) && f.node.Leased() {
		return smppin.Answer{Status: smpp.StatusInvalidMessageID}
	} else if err != nil {
		return smppin.Answer{Status: smpp.StatusQueueFull}
	}
	return answer
}

func (s *shard) serveInquiry(w http.ResponseWriter, r *http.Request) {
	var q smppin.Inquiry
	if gob.NewDecoder(r.Body).Decode(&q) != nil || (q.Query == nil && q.Cancel == nil && q.Replace == nil) {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	answered := make(chan smppin.Answer, 1)
	s.inquiries.Inquire(r.Context(), q, func(a smppin.Answer) { answered <- a })
	_ = gob.NewEncoder(w).Encode(<-answered) // the caller has gone
}
