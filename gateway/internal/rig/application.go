package rig

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Application is one bind to the gateway.
type Application struct {
	*smpp.Session
	// Deliveries has each deliver_sm, unanswered.
	Deliveries chan *smpp.Request

	t testing.TB
}

// Bind binds the account App as a transceiver.
func (r *Rig) Bind() *Application {
	r.T.Helper()
	return r.BindAs(smpp.Bind{SystemID: App})
}

// BindAs binds as told, with the rig's password.
func (r *Rig) BindAs(bind smpp.Bind) *Application {
	r.T.Helper()
	a := &Application{Deliveries: make(chan *smpp.Request, 1<<14), t: r.T}
	bind.Password = Password
	client := smpp.Client{Bind: bind, Options: smpp.Options{Window: 1000}, Handler: func(request *smpp.Request) { a.Deliveries <- request }}
	var err error
	a.Session, err = client.Dial(r.T.Context(), r.SMPP)
	Must(r.T, err)
	r.T.Cleanup(a.Close)
	return a
}

// SMS returns a submit_sm from [Number] that asks for a receipt. A long text goes in message_payload.
func SMS(to, words string) *smpp.SubmitSM {
	m := &smpp.SubmitSM{Source: smpp.Address{Addr: Number}, Dest: smpp.Address{Addr: to}, RegisteredDelivery: smpp.RegisterFinal}
	text.New(words).Write(m, text.Style{Method: text.Payload}, text.Segment{})
	return m
}

// Submit expects the gateway to accept a message, and returns its id.
func (a *Application) Submit(m *smpp.SubmitSM) string {
	a.t.Helper()
	result := a.Call(a.t.Context(), m)
	Must(a.t, result.Err)
	response, _ := result.Body.(*smpp.SubmitSMResp)
	return response.MessageID
}

// Next waits for a deliver_sm and acknowledges it.
func (a *Application) Next() *smpp.DeliverSM {
	a.t.Helper()
	request := Receive(a.t, "a deliver_sm at the application", a.Deliveries)
	request.Reply(nil)
	m, _ := request.Body.(*smpp.DeliverSM)
	return m
}

// NextText is Next, for an inbound message.
func (a *Application) NextText() string {
	a.t.Helper()
	return textOf((*smpp.SubmitSM)(a.Next()))
}

// ExpectReceipt requires the next deliver_sm to be this receipt.
func (a *Application) ExpectReceipt(id string, state smpp.MessageState) *smpp.DeliverSM {
	a.t.Helper()
	m := a.Next()
	if got := string(m.ShortMessage); !strings.HasPrefix(got, "id:"+id+" ") || !strings.Contains(got, " stat:"+state.String()+" ") {
		a.t.Fatalf("the application got %q, want a receipt for %s that says %v", got, id, state)
	}
	return m
}
