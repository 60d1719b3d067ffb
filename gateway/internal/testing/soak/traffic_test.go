//go:build integration

package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
	"github.com/smsgw/smsgw/smpp/text"
)

type kind int

const (
	short    kind = iota // over SMPP
	supplied             // the same, for a carrier over HTTP
	long                 // over SMPP, for the gateway to split
	split                // by the application
	posted               // over HTTP, with a webhook
	answered             // a question with a deadline
	ignored              // one that has to be escalated
	inbound
	inboundLong
	stray // a receipt for no message
)

var (
	mix = []kind{
		short, short, short, short, short, short, supplied, supplied, long, long, split,
		posted, posted, posted, answered, ignored, inbound, inbound, inboundLong, stray,
	}
	twoParts = strings.Repeat("All work and no play. ", 10)
	client   = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}, Timeout: rig.Patience}
)

const (
	atOnce     = 100 // the most messages that await the gateway's answer
	visitEvery = 500 // messages
)

// traffic plays the application and the carrier, and writes into the ledger what each acknowledgement promises.
type traffic struct {
	rig      *rig.Rig
	ledger   *ledger
	app      *rig.Application
	outbound atomic.Int64
	// stop waits for the last answers, and returns how many messages were sent to handsets.
	stop func() int
}

func startTraffic(r *rig.Rig, l *ledger) *traffic {
	app, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App}, Handler: l.atApplication})
	rig.Must(r.T, err)
	x := &traffic{rig: r, ledger: l, app: app}
	r.Carrier.Handle(x.atCarrier)

	ctx, cancel := context.WithCancel(context.Background())
	var senders sync.WaitGroup
	var last atomic.Int64
	began := time.Now()
	for range atOnce {
		senders.Go(func() {
			for ctx.Err() == nil {
				n := last.Add(1)
				time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(*rate))))
				if err := x.send(serial(n)); err != nil {
					r.T.Errorf("message %d: %v", n, err)
					cancel()
				}
			}
		})
	}
	x.stop = func() int { cancel(); senders.Wait(); return int(x.outbound.Load()) }
	r.T.Cleanup(func() { x.stop() })
	return x
}

func (x *traffic) send(n serial) (err error) {
	switch to := n.handset(); n.kind() {
	case short, supplied:
		err = x.submit(n, 1, rig.SMS(to, fmt.Sprintf("Your code is %06d.", n%1_000_000)))
	case long:
		err = x.submit(n, 2, rig.SMS(to, twoParts))
	case split:
		err = x.submit(n, 2, rig.Split(rig.Number, to, twoParts, text.UDH8, uint16(n))...)
	case posted, answered, ignored:
		err = x.post(n)
	case inbound:
		x.fromHandset(0, n, "Hello")
	case inboundLong:
		x.fromHandset(0, n, twoParts)
	case stray:
		x.deliver(0, sim.Receipt(rig.SMS(to, ""), fmt.Sprint("stray-", n), smpp.StateDelivered, 0))
	}
	if err == nil && int(n)%visitEvery == 0 {
		err = x.visit(n)
	}
	return err
}

func (x *traffic) expectParts(handset string, parts byte) {
	x.outbound.Add(1)
	for i := range parts {
		x.ledger.expect(part(handset, i+1), "sent")
	}
}

func (x *traffic) submit(n serial, parts byte, pdus ...*smpp.SubmitSM) error {
	for _, pdu := range pdus {
		result := x.app.Call(context.Background(), pdu)
		if result.Err != nil {
			return result.Err
		}
		response, _ := result.Body.(*smpp.SubmitSMResp)
		x.ledger.expect(fact{"receipt", response.MessageID}, n.fate().state.String())
	}
	x.expectParts(n.handset(), parts)
	return nil
}

func (x *traffic) post(n serial) error {
	body := fmt.Sprintf(`{"to": %q, "text": "Pump 4 stopped."`, n.handset())
	if n.kind() != posted {
		body += fmt.Sprintf(`, "respond_by": %q, "on_no_response": [{"to": %q, "text": "Nobody took pump 4."}]`, receiptTimeout, n.deputy())
	}
	sent, err := x.ask(http.MethodPost, "/v1/messages", body+"}", fmt.Sprint(n))
	if err != nil {
		return err
	}
	x.expectParts(n.handset(), 1)
	x.ledger.expect(fact{"status", n.handset()}, n.fate().status)
	if outcome := (fact{"outcome", sent[0].ID}); n.kind() == answered {
		x.ledger.expect(outcome, "answered")
	} else if n.kind() == ignored {
		x.ledger.expect(outcome, "no_response")
		x.expectParts(n.deputy(), 1)
		x.ledger.expect(fact{"status", n.deputy()}, n.fate().status)
	}
	return nil
}

// visit is what comes and goes beside the messages: a search, and a bind.
func (x *traffic) visit(n serial) error {
	if _, err := x.ask(http.MethodGet, "/v1/messages?to="+n.handset(), "", ""); err != nil {
		return err
	}
	visitor, err := (&smpp.Client{Bind: smpp.Bind{SystemID: rig.Other, Password: rig.Password}}).Dial(context.Background(), x.rig.SMPP)
	if err == nil {
		visitor.Close()
	}
	return err
}

func (x *traffic) ask(method, path, body, idempotencyKey string) ([]index.Message, error) {
	request, err := http.NewRequest(method, "http://"+x.rig.HTTP+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(rig.App, rig.Password)
	request.Header.Set("Idempotency-Key", idempotencyKey)
	var answer struct{ Messages []index.Message }
	err = call(request, &answer)
	return answer.Messages, err
}

func call[T any](request *http.Request, answer *T) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return errors.Join(fmt.Errorf("%s was answered with %s: %s", request.URL.Path, response.Status, body), err)
	}
	return json.Unmarshal(body, answer)
}
