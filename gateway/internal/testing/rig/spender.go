package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

const (
	// Thrifty is the prepaid account of a [Spender].
	Thrifty = "thrifty"
	// FlatList is the name of its price list, by which a part costs PartPrice.
	FlatList  = "flat"
	PartPrice = 3 * price.Unit / 100

	// topUp is what is added at a time. It is no multiple of the price, so that remainders are left on the nodes.
	topUp = 5*PartPrice + 1
)

// A Spender keeps a prepaid account at the very end of its credit, and keeps its own books, so that it can tell what a fault has done to the money.
// Its messages are scheduled for the next day, so no carrier gets them.
type Spender struct {
	t testing.TB

	mu                    sync.Mutex
	credits               int // that are known to be made; the next may have been too
	paid, unsure, refused int // messages: accepted and not cancelled; that may be either; and turned away for want of credit
}

// NewSpender returns one, and the tables that the gateway needs for it.
func NewSpender(t testing.TB) (s *Spender, tables string) {
	sheet := filepath.Join(t.TempDir(), "flat.csv")
	Must(t, os.WriteFile(sheet, fmt.Appendf(nil, "Country,Price\nGB,%v\n", PartPrice), 0o600))
	return &Spender{t: t}, fmt.Sprintf("[[price_list]]\nname = %q\nfile = %q\n[[account]]\nname = %q\npassword = %q\nprice_list = %[1]q\nprepaid = true\n",
		FlatList, sheet, Thrifty, Password)
}

// post returns the status of the answer, or zero if none came.
func (s *Spender) post(address, user, path, key, body string) (status int, id string) {
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+path, strings.NewReader(body))
	if err != nil {
		return 0, ""
	}
	request.SetBasicAuth(user, Password)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", key)
	request.Close = true // so that no request is repeated on a new connection
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Messages []struct{ ID string } }
	if json.NewDecoder(response.Body).Decode(&answer) == nil && len(answer.Messages) > 0 {
		id = answer.Messages[0].ID
	}
	return response.StatusCode, id
}

// Load sends through each gateway, and adds credit through each in turn, until stop is called. That waits for the answers that are due.
func (s *Spender) Load(gateways ...*Rig) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	var addresses []string
	repeat := func(every time.Duration, do func(turn int)) {
		running.Go(func() {
			for turn := 0; ctx.Err() == nil; turn++ {
				do(turn)
				time.Sleep(every)
			}
		})
	}
	for _, r := range gateways {
		address := r.HTTP
		addresses = append(addresses, address)
		repeat(40*time.Millisecond, func(turn int) { s.send(address, turn%5 == 0) })
	}
	repeat(250*time.Millisecond, func(turn int) { s.addCredit(addresses[turn%len(addresses)]) })
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return stop
}

// addCredit repeats a credit's key until it has had an answer. It has one caller at a time.
func (s *Spender) addCredit(address string) (made bool) {
	status, _ := s.post(address, Operator, "/v1/accounts/"+Thrifty+"/credits", strconv.Itoa(s.credits), fmt.Sprintf(`{"amount": "%v"}`, topUp))
	if status == http.StatusOK {
		s.credits++
	}
	return status == http.StatusOK
}

func (s *Spender) send(address string, cancels bool) (status int) {
	body := fmt.Sprintf(`{"from": "Shop", "to": "447700900999", "text": "x", "send_at": %q}`, time.Now().Add(24*time.Hour).Format(time.RFC3339))
	status, id := s.post(address, Thrifty, "/v1/messages", "", body)
	cancelled := 0
	cancels = cancels && id != ""
	if cancels {
		cancelled, _ = s.post(address, Thrifty, "/v1/messages/"+id+"/cancel", "", "")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case status == http.StatusPaymentRequired:
		s.refused++
	case status == http.StatusAccepted && !cancels:
		s.paid++
	case cancelled != http.StatusOK:
		s.unsure++
	}
	return status
}

// Settle follows a load. It spends what is left through all the gateways, and requires that the account has paid once
// for each message that it still has, with every credit counted once, and that less than one price remains.
func (s *Spender) Settle(gateways ...*Rig) {
	t, first := s.t, gateways[0]
	t.Helper()
	Eventually(t, "the last credit", func() bool { return s.addCredit(first.HTTP) })
	for turn, refusals := 0, 0; refusals < len(gateways); turn++ {
		Eventually(t, "an answer about the credit", func() bool {
			status := s.send(gateways[turn%len(gateways)].HTTP, false)
			if status == http.StatusPaymentRequired {
				refusals++
			}
			return status == http.StatusAccepted || status == http.StatusPaymentRequired
		})
	}
	type amounts struct{ Balance price.Amount }
	var recount Answer
	Eventually(t, "a recount", func() bool {
		recount = first.Do(Operator, http.MethodPost, "/v1/verify", "")
		return recount.Status != http.StatusServiceUnavailable
	})
	Equal(t, "whether the recount balances", Decode[struct{ Balanced bool }](t, recount).Balanced, true)
	waiting := Decode[struct{ Matching int }](t, first.Do(Thrifty, http.MethodPost, "/v1/messages/cancel?state=scheduled", "")).Matching
	left := price.Amount(s.credits)*topUp - price.Amount(waiting)*PartPrice
	for _, r := range gateways {
		Equal(t, "the balance", Decode[amounts](t, r.Do(Thrifty, http.MethodGet, "/v1/accounts/"+Thrifty+"/balance", "")).Balance, left)
	}
	t.Logf("%d credits paid for %d messages and left %v; %d were acknowledged, %d unsure and %d refused", s.credits, waiting, left, s.paid, s.unsure, s.refused)
	if left < 0 || left >= PartPrice || waiting < s.paid || waiting > s.paid+s.unsure {
		t.Errorf("want less than one price left and no overdraft, and a charge for each message that was acknowledged and none that was not sent")
	}
}
