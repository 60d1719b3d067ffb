package rig

import (
	"cmp"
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

// BindAs binds as told, by default with the rig's password.
func (r *Rig) BindAs(bind smpp.Bind) *Application {
	r.T.Helper()
	a, err := r.Dial(r.SMPP, smpp.Client{Bind: bind})
	Must(r.T, err)
	return a
}

// Dial is BindAs for a bind that may fail, or that needs TLS.
func (r *Rig) Dial(address string, client smpp.Client) (a *Application, err error) {
	a = &Application{Deliveries: make(chan *smpp.Request, 1<<14), t: r.T}
	client.Bind.Password = cmp.Or(client.Bind.Password, Password)
	client.Window = 1000
	if client.Handler == nil {
		client.Handler = func(request *smpp.Request) { a.Deliveries <- request }
	}
	if a.Session, err = client.Dial(r.T.Context(), address); err == nil {
		r.T.Cleanup(a.Close)
	}
	return a, err
}

// SMS returns a submit_sm from [Number] that asks for a receipt. A long text goes in message_payload.
func SMS(to, words string) *smpp.SubmitSM {
	m := &smpp.SubmitSM{Source: smpp.Address{Addr: Number}, Dest: smpp.Address{Addr: to}, RegisteredDelivery: smpp.RegisterFinal}
	text.New(words).Write(m, text.Style{Method: text.Payload}, text.Segment{})
	return m
}

// Split returns the parts of a long text, as a sender that splits for itself makes them.
func Split(from, to, words string, method text.Method, reference uint16) (parts []*smpp.SubmitSM) {
	contents, err := text.New(words).Split(method)
	if err != nil {
		panic(err)
	}
	for i, c := range contents {
		m := &smpp.SubmitSM{Source: smpp.Address{Addr: from}, Dest: smpp.Address{Addr: to}, RegisteredDelivery: smpp.RegisterFinal}
		c.Write(m, text.Style{Method: method}, text.Segment{Reference: reference, Total: byte(len(contents)), Seq: byte(i + 1)})
		parts = append(parts, m)
	}
	return parts
}

// Expect sends a request, requires this status in its answer, and returns the answer's body.
func (a *Application) Expect(request smpp.Body, status smpp.Status) smpp.Body {
	a.t.Helper()
	result := a.Call(a.t.Context(), request)
	if result.Outcome < smpp.Refused || result.Status != status {
		a.t.Fatalf("%v was answered with %v (error: %v), want %v", request.Command(), result.Status, result.Err, status)
	}
	return result.Body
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

// Flood submits n messages in order, as fast as they are answered, and expects all to be accepted.
func (a *Application) Flood(n int, message func(i int) *smpp.SubmitSM) {
	a.t.Helper()
	const window = 500
	answers := make(chan error, window)
	for i := range n + window {
		if i >= window {
			Must(a.t, Receive(a.t, "a submit_sm_resp", answers))
		}
		if i < n {
			Must(a.t, a.Send(message(i), func(r smpp.Result) { answers <- r.Err }))
		}
	}
}
