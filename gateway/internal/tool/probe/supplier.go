package probe

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/httpout"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/smpp"
)

// pollEvery is the longest that a probe waits between two polls.
const pollEvery = 2 * time.Second

// A supplierProbe stands in for the core to the gateway's own edge, so its requests and its reading of callbacks are the gateway's.
type supplierProbe struct {
	*probe
	edge     *httpout.Edge
	links    chan link.Link
	answered chan struct{} // closed once the message has its ids
	statuses chan *smpp.DeliverSM
	open     []string // the supplier's ids of the parts without a final status
}

func always() bool { return true }

// runSupplier probes a carrier that is reached over HTTP.
func (p *probe) runSupplier(ctx context.Context, r Request) error {
	s := &supplierProbe{probe: p, links: make(chan link.Link, 1), answered: make(chan struct{}), statuses: make(chan *smpp.DeliverSM, 1024)}
	s.edge = httpout.New(s, always, capture.New(new(config.Config)), slog.New(slog.DiscardHandler))
	s.edge.Configure([]config.Carrier{*p.carrier})
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() { s.edge.Binds(p.carrier, 0)[0].KeepUp(ctx) })
	listens := s.listen(ctx, &running, r.Listen)
	if err := s.send(<-s.links); err != nil {
		return err
	}
	if !listens && p.carrier.FirstPoll() == 0 {
		return errors.New("the message was taken, but its status can reach the probe neither by a callback nor by a poll; see whether the handset shows it")
	}
	return s.await(ctx, r.Wait)
}

// listen takes callbacks in place of the gateway, unless that is running. It reports whether it does.
func (s *supplierProbe) listen(ctx context.Context, running *sync.WaitGroup, address string) bool {
	if s.carrier.CallbackURL == "" {
		s.note("Callbacks", "none are asked for; they need public_url in [http]")
		return false
	}
	if address == "" {
		s.note("Callbacks", "the probe takes none, since [http] has no plain listener")
		return false
	}
	l, err := net.Listen("tcp", address)
	if err != nil {
		s.note("Callbacks", "they go to whatever listens on %s; if that is the gateway, smsgw unmatched shows them", address)
		return false
	}
	server := &http.Server{Handler: s.edge.Serve(http.NotFoundHandler(), always), ReadTimeout: time.Minute}
	running.Go(func() { _ = server.Serve(l) }) // it ends with the probe
	running.Go(func() {
		<-ctx.Done()
		leave, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(leave) // the listener is closed either way
	})
	return true
}

// AttachSupplier implements [httpout.Core].
func (s *supplierProbe) AttachSupplier(_ string, _ int, can httpout.Abilities, sender httpout.Sender) (detach func()) {
	select {
	case s.links <- httpout.NewLink(can, sender):
	default: // the first is the one that is used
	}
	return func() {}
}

// Deliver implements [httpout.Core]. What is not about the probe's message is left for the supplier to repeat.
func (s *supplierProbe) Deliver(_ context.Context, _ string, sm *smpp.DeliverSM, done func(link.Claim)) {
	<-s.answered
	receipt, isReceipt := s.carrier.Receipts.Dialect.Read(sm)
	if !isReceipt || !slices.Contains(slices.Collect(s.message.CarrierIDs), receipt.TLVID) {
		s.refused.Add(1)
		done(link.Claim{Unable: true})
		return
	}
	select {
	case s.statuses <- sm:
	default: // so many are repeats
	}
	done(link.Claim{Taken: true})
}

func (s *supplierProbe) send(l link.Link) error {
	carrier := &settings.Carrier{Name: s.carrier.Name, Config: s.carrier}
	defer close(s.answered)
	plan, err := l.Plan(s.message, carrier, true)
	if err != nil {
		return err
	}
	a := &s.message.Attempts[0]
	a.Whole = plan.Whole
	a.Style = plan.Style
	a.Parts = make([]timeline.Part, plan.Parts)
	s.sent = time.Now()
	for part := 0; part < plan.Parts && (part == 0 || !plan.Whole); part++ {
		outgoing, err := l.Prepare(link.Part{Message: s.message, Index: part, Carrier: carrier, Now: time.Now()})
		if err != nil {
			return err
		}
		results := make(chan link.Result, 1)
		outgoing.Send(func(r link.Result) { results <- r })
		result := <-results
		if result.Outcome != link.Accepted {
			return fmt.Errorf("sending the message: %s", result.Reason)
		}
		s.note("Response", "ids %q after %v", result.PartIDs, time.Since(s.sent).Round(time.Millisecond))
		s.open = append(s.open, result.PartIDs...)
	}
	a.Parts = nil
	for _, id := range s.open {
		a.Parts = append(a.Parts, timeline.Part{Step: timeline.Taken, CarrierID: id})
	}
	return nil
}

// await takes statuses, and polls for them where it can, until each id has a final one.
func (s *supplierProbe) await(ctx context.Context, wait time.Duration) error {
	timeout := time.After(wait)
	var polls <-chan time.Time
	if first := s.carrier.FirstPoll(); first > 0 {
		polls = time.Tick(min(first, pollEvery))
	}
	for len(s.open) > 0 {
		select {
		case sm := <-s.statuses:
			s.take(sm, "a callback")
		case <-polls:
			s.edge.Poll(link.Poll{Carrier: s.carrier.Name, IDs: s.open, To: s.message.To.Addr, Age: time.Since(s.sent)})
			for len(s.statuses) > 0 {
				s.take(<-s.statuses, "a poll")
			}
		case <-timeout:
			return fmt.Errorf("no final status came within %v; wait longer with --wait, and check that the supplier can reach public_url", wait)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (s *supplierProbe) take(sm *smpp.DeliverSM, how string) {
	receipt, _ := s.carrier.Receipts.Dialect.Read(sm)
	s.note("Status", "%s by %s after %v", raw(sm), how, time.Since(s.sent).Round(time.Millisecond))
	if receipt.State == 0 {
		s.note("State", "this status is not known; add it to states in [carrier.receipts]")
	}
	if !receipt.State.Final() {
		return
	}
	s.open = slices.DeleteFunc(s.open, func(id string) bool { return id == receipt.TLVID })
	if s.State == "" || s.State == timeline.Delivered.String() {
		s.State = receipt.State.String()
	}
	if len(s.open) == 0 {
		s.note("State", "%s", s.State)
	}
}
