package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/tool/httpsim"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// awkward has what would end a value in a URL, a form, JSON, XML, a template or one of Kannel's.
const awkward = "a&to=1;b+c %41 %p \"q\" \\ <x/> {{password}}\nПривет 😀"

// A contract is one kind of supplier behind a gateway. Its sender is the kind's name, which picks its route.
type contract struct {
	*supplier
	r   *rig.Rig
	app *rig.Application
	t   *testing.T
}

// TestEveryKindOfSupplierKeepsTheContract runs each clause against each kind, through one gateway.
func TestEveryKindOfSupplierKeepsTheContract(t *testing.T) {
	t.Parallel()
	var suppliers []*supplier
	tables := "[[operator]]\nname = \"support\"\npassword = \"" + rig.Password + "\"\nrole = \"viewer\"\nhide_text = true\n"
	for _, kind := range httpsim.Kinds {
		s := newSupplier(t, httpsim.Options{Kind: kind, Idempotent: true})
		keys := ""
		if s.polls() {
			keys = `poll_after = "1h"`
		}
		suppliers = append(suppliers, s)
		tables += s.table(keys) + s.route(fmt.Sprintf("senders = [%q]", kind))
	}
	r := rig.Start(t, rig.Setup{Public: true, Rest: tables})
	app := r.Bind()
	for _, s := range suppliers {
		c := contract{supplier: s, r: r, app: app, t: t}
		t.Log("the kind", s.kind)
		c.textArrivesAsItIsAndEachOutcomeIsTold()
		c.longTextGoesWholeAndNeedsEveryID()
		c.callbacksInAnyOrderGiveOneNotice()
		c.badNumberIsRejectedOnce()
		c.unansweredRequestIsInDoubt()
		c.inboundTextArrivesAsItIs()
		c.forgedCallbackIsRefused()
		c.binaryGoesWhereItCan()
		c.noFundsFailsOverAtOnce()
		c.evidenceHasNoSecret()
		rig.Equal(t, "requests that its specification does not allow", s.Counts().Invalid, 0)
	}
	rig.Equal(t, "whether the log has a password", strings.Contains(r.Log(), "Zq9"), false)
}

func (s *supplier) polls() bool { return s.kind != httpsim.Vonage && s.kind != httpsim.Kannel }

func (c contract) sms(words string) *smpp.SubmitSM {
	sm := rig.SMS(handset, "")
	sm.Source = smpp.Address{TON: smpp.TONAlphanumeric, Addr: string(c.kind)}
	text.New(words).Write(sm, text.Style{Method: text.Payload}, text.Segment{})
	return sm
}

func (c contract) send(words string, fates ...httpsim.Fate) (id string) {
	c.plan(words, fates...)
	return c.app.Submit(c.sms(words))
}

func (c contract) textArrivesAsItIsAndEachOutcomeIsTold() {
	c.app.ExpectReceipt(c.send(awkward), smpp.StateDelivered)
	got := c.tries(awkward)[0]
	rig.Equal(c.t, "its addresses", []string{got.From, got.To}, []string{string(c.kind), handset})
	c.app.ExpectReceipt(c.send("lost £", httpsim.Fate{State: httpsim.Undeliverable}), smpp.StateUndeliverable)
	rig.Equal(c.t, "whether GSM text went as UCS-2", c.tries("lost £")[0].Unicode, false)
	c.app.ExpectReceipt(c.send("late", httpsim.Fate{State: httpsim.Expired}), smpp.StateExpired)
	c.app.ExpectReceipt(c.send("barred", httpsim.Fate{State: httpsim.Rejected}), smpp.StateRejected)
}

func (c contract) longTextGoesWholeAndNeedsEveryID() {
	long := strings.Repeat("long ", 70)
	c.plan(long, httpsim.Fate{State: httpsim.Pending})
	var ids []string
	for _, part := range rig.Split(string(c.kind), handset, long, text.UDH8, 7) { // as the application cut it
		ids = append(ids, c.app.Submit(part))
	}
	id := ids[0][:16]
	m := c.r.Await(id, "sent")
	got := c.tries(long)
	rig.Equal(c.t, "the requests, and the parts that count", []int{len(got), len(rig.Named(m, "sent"))}, []int{1, 3})
	for part := range slices.Backward(got[0].IDs) {
		rig.Equal(c.t, "its state while an id is open", c.r.Get(id).State, "sent")
		c.Report(got[0], part, httpsim.Delivered)
		c.awaitCallbacks(c.t)
	}
	for _, id := range ids {
		c.app.ExpectReceipt(id, smpp.StateDelivered)
	}
}

func (c contract) callbacksInAnyOrderGiveOneNotice() {
	id := c.send("early", httpsim.Fate{Early: true})
	c.app.ExpectReceipt(id, smpp.StateDelivered)
	for _, state := range []httpsim.State{httpsim.Delivered, httpsim.Pending, httpsim.Undeliverable} {
		c.Report(c.tries("early")[0], 0, state)
	}
	c.awaitCallbacks(c.t)
	m := c.r.Await(id, "delivered", "notified", "suppressed")
	rig.Equal(c.t, "its notices", len(rig.Named(m, "notified")), 1)
}

func (c contract) badNumberIsRejectedOnce() {
	id := c.send("nobody", httpsim.Fate{Refusal: httpsim.BadNumber})
	c.app.ExpectReceipt(id, smpp.StateRejected)
	rig.Contains(c.t, rig.Named(c.r.Get(id), "failed")[0].Reason, "the carrier answered HTTP")
	rig.Equal(c.t, "its tries", len(c.tries("nobody")), 1)
}

func (c contract) unansweredRequestIsInDoubt() {
	id := c.send("doubt", httpsim.Fate{HangUp: true})
	c.app.ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(c.t, "its doubts", len(rig.Named(c.r.Get(id), "in_doubt")), 1)
	rig.Equal(c.t, "whether the handset got it only once", len(c.tries("doubt")) == 1, c.kind == httpsim.Infobip)
}

func (c contract) inboundTextArrivesAsItIs() {
	c.connect(c.r)
	long := awkward + strings.Repeat(" and on", 20)
	c.Inbound(handset, rig.Number, long)
	var arrived string
	for len(arrived) < len(long) {
		arrived += c.app.NextText()
	}
	rig.Equal(c.t, "the inbound text", arrived, long)
}

var callbackKey = regexp.MustCompile(`/[0-9a-f]{24}`)

func (c contract) forgedCallbackIsRefused() {
	id := c.send("forged", httpsim.Fate{State: httpsim.Pending})
	carrierID := c.r.Await(id, "sent").CarrierIDs[0]
	address, err := url.Parse(c.connect(c.r))
	rig.Must(c.t, err)
	forged := fmt.Sprintf("MessageSid=%[1]s&MessageStatus=delivered&messageId=%[1]s&id=%[1]s&status=delivered", carrierID)
	for _, key := range []string{"", "/" + strings.Repeat("0", 24)} {
		path := callbackKey.ReplaceAllString(address.Path, key)
		rig.Equal(c.t, "the answer to "+path, c.r.Do("", http.MethodPost, path, forged).Status, http.StatusForbidden)
	}
	rig.Equal(c.t, "its state", c.r.Get(id).State, "sent")
}

func (c contract) binaryGoesWhereItCan() {
	data := []byte{0, 0xFF, '&', '%'}
	sm := c.sms("")
	sm.DataCoding, sm.ESMClass, sm.ShortMessage = 4, smpp.ESMUDH, slices.Concat([]byte{6, 5, 4, 0x0B, 0x84, 0x23, 0xF0}, data)
	id := c.app.Submit(sm)
	if c.kind == httpsim.Twilio || c.kind == httpsim.Generic {
		got := c.r.Carrier.Take()
		got.Report(smpp.StateDelivered)
		c.app.ExpectReceipt(id, smpp.StateDelivered)
		rig.Equal(c.t, "what the SMSC got", got.ShortMessage, sm.ShortMessage)
		rig.Contains(c.t, rig.Named(c.r.Get(id), "rerouted")[0].Reason, "binary content")
		return
	}
	c.app.ExpectReceipt(id, smpp.StateDelivered)
	got := c.tries("")[0]
	rig.Equal(c.t, "what the supplier got", slices.Concat(got.UDH, got.Data), sm.ShortMessage)
}

func (c contract) noFundsFailsOverAtOnce() {
	id := c.send("broke", httpsim.Fate{Refusal: httpsim.NoFunds}, httpsim.Fate{Refusal: httpsim.NoFunds}, httpsim.Fate{Refusal: httpsim.NoFunds})
	c.r.Carrier.Take().Report(smpp.StateDelivered)
	c.app.ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(c.t, "its health", c.status().Health, "failing")
}

func (c contract) status() monitor.CarrierStatus {
	carriers := fetch[gateway.Status](c.r, rig.Operator, "/v1/status").Carriers
	return carriers[slices.IndexFunc(carriers, func(s monitor.CarrierStatus) bool { return s.Name == string(c.kind) })]
}

func (c contract) evidenceHasNoSecret() {
	path := fmt.Sprintf("/v1/binds/%d/pdus", c.status().Binds[0].ID)
	shown, hidden := c.r.Do(rig.Operator, http.MethodGet, path, "").Body, c.r.Do("support", http.MethodGet, path, "").Body
	rig.Contains(c.t, shown, "Привет", handset, "/callbacks/"+string(c.kind), "no answer")
	rig.Equal(c.t, "whether hide_text shows a text", strings.Contains(hidden, "Привет") || strings.Contains(hidden, "broke"), false)
	timelines, err := json.Marshal(struct{ All []index.Message }{c.r.Search("carrier=" + string(c.kind))})
	rig.Must(c.t, err)
	for _, secret := range []string{"Zq9", callbackKey.FindString(c.connect(c.r))} {
		rig.Equal(c.t, "whether evidence or a timeline has "+secret, secret != "" && strings.Contains(shown+string(timelines), secret), false)
	}
	rig.Equal(c.t, "a viewer's look at the addresses", c.r.Do("support", http.MethodGet, "/v1/callbacks", "").Status, http.StatusForbidden)
}

func TestSuppliersAreAskedForStatusesWithoutPublicURLAndAfterAKill(t *testing.T) {
	t.Parallel()
	var suppliers []*supplier
	var tables string
	for _, kind := range []httpsim.Kind{httpsim.Twilio, httpsim.Infobip, httpsim.Generic} {
		s := newSupplier(t, httpsim.Options{Kind: kind})
		s.plan("hello", httpsim.Fate{State: httpsim.Pending})
		suppliers = append(suppliers, s)
		tables += s.table(`poll_after = "50ms"`)
	}
	r := rig.Start(t, rig.Setup{Account: "choose_carrier = true", Rest: tables})
	var ids []string
	for _, s := range suppliers {
		ids = append(ids, postOne(r, handset, "hello", fmt.Sprintf(`, "from": "Shop", "carrier": %q`, s.kind)).ID)
		r.Await(ids[len(ids)-1], "sent", "polled")
	}
	r.Sync()
	r.Kill()
	for _, s := range suppliers {
		s.server.CloseClientConnections() // a last poll must not use up a report that is given once
		s.Report(s.tries("hello")[0], 0, httpsim.Undeliverable)
	}
	r.Start()
	for i, id := range ids {
		r.Await(id, "undeliverable")
		rig.Equal(t, "the address that it was given", suppliers[i].tries("hello")[0].CallbackURL, "")
	}
	r.Stop()
	out, err := r.Run("probe", handset, "--from", "Shop", "--carrier", "twilio")
	rig.Must(t, err)
	rig.Contains(t, out, "stat:delivered\" by a poll")
}

func TestSupplierThatCannotBeReachedIsDownUntilItsURLIsMended(t *testing.T) {
	t.Parallel()
	gone, s := newSupplier(t, httpsim.Options{Kind: httpsim.Vonage}), newSupplier(t, httpsim.Options{Kind: httpsim.Vonage})
	refusing := strings.Replace(gone.table(""), "http://", "https://", 1) // no handshake succeeds there
	r := rig.Start(t, rig.Setup{Public: true, Rest: refusing + s.route("")})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, "first"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(t, "its doubts", len(rig.Named(r.Get(id), "in_doubt")), 0)
	r.AwaitLinks("vonage", 0)

	r.Configure(rig.Setup{Public: true, Rest: s.table("") + s.route("")})
	_, err := r.Run("reload")
	rig.Must(t, err)
	r.AwaitLinks("vonage", 1)
	app.ExpectReceipt(app.Submit(rig.SMS(handset, "second")), smpp.StateDelivered)

	// A callback that is repeated, even after a kill, brings one message. Erasure takes it from the evidence.
	address, err := url.Parse(s.connect(r))
	rig.Must(t, err)
	inbound := address.Path + "?messageId=m1&text=marzipan&msisdn=" + handset + "&to=" + rig.Number
	rig.Equal(t, "the first answer", r.Do("", http.MethodGet, inbound, "").Status, http.StatusOK)
	r.Crash()
	rig.Equal(t, "the second answer", r.Do("", http.MethodGet, inbound, "").Status, http.StatusOK)
	r.AwaitFound("direction=inbound", 1)
	r.AwaitLinks("vonage", 1)
	evidence := fmt.Sprintf("/v1/binds/%d/pdus", contract{supplier: s, r: r}.status().Binds[0].ID)
	rig.Contains(t, r.Do(rig.Operator, http.MethodGet, evidence, "").Body, "marzipan")
	out, err := r.Run("erase", handset, "--force")
	rig.Equal(t, "the error of "+out, err, nil)
	rig.Equal(t, "whether the evidence names the handset", strings.Contains(r.Do(rig.Operator, http.MethodGet, evidence, "").Body, handset), false)
}
