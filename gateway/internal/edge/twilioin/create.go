package twilioin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/report/conceal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/index"
)

const (
	keyHeader      = "Idempotency-Key"
	replayedHeader = "Idempotent-Replayed"
	maxKey         = 255

	// PeerPath is where another node brings a request whose idempotency key belongs to this journal.
	PeerPath = "/peer/twilio"
)

// ServePeer serves [PeerPath].
func (e *Edge) ServePeer(w http.ResponseWriter, r *http.Request) {
	failure := twilio.Errorf(twilio.Unavailable, "The nodes' settings differ at present, so nothing was sent; try again shortly.")
	if caller := access.User(r.Context()).Account; caller != nil {
		if a := e.Engine.Settings().Account(caller.Name); a != nil && a.Config.Twilio != nil {
			failure = e.create(w, r, a.Config)
		}
	}
	if failure != nil {
		writeError(w, failure)
	}
}

func (e *Edge) create(w http.ResponseWriter, r *http.Request, a *config.Account) *twilio.Error {
	ctx := r.Context()
	key := r.Header.Get(keyHeader)
	form, failure := readForm(w, r)
	if failure != nil {
		return failure
	}
	c, failure := twilio.ReadCreate(form)
	if failure != nil {
		return failure
	}
	if len(key) > maxKey {
		return twilio.Errorf(twilio.InvalidParameter, "%s is longer than %d bytes.", keyHeader, maxKey)
	}
	if key != "" && e.Peers.Spans() {
		if keeper, err := e.JournalForKey(ctx, a.Name, key); err != nil {
			return fromProblem(err)
		} else if keeper.Journal != e.Peers.Journal {
			return e.createElsewhere(w, r, keeper, form)
		}
	}
	reader, exists := e.Engine.Intake.Reader(a.Name)
	if !exists {
		return fromRefusal(refusal.New(refusal.UnknownAccount, "the account has been removed"))
	}
	reader.Pin = r.Header.Get(request.PinHeader)
	order, refused := readOrder(reader, c, key)
	ticket, err := e.Engine.Intake.Send(ctx, order, refused)
	if err != nil {
		return e.fromSendError(ctx, err)
	}
	if ticket.Earlier != 0 {
		w.Header().Set(replayedHeader, "true")
	}
	m, err := e.stored(ctx, ticket)
	if err != nil {
		return fromProblem(err)
	}
	if m.Code != "" { // the gate refused this recipient, and has recorded that
		return fromRefusal(refusal.New(refusal.Code(m.Code), m.Timeline[0].Reason))
	}
	if a.HideCarriers {
		m = conceal.Message(m)
	}
	writeJSON(w, http.StatusCreated, e.describe(a, &m))
	return nil
}

// readOrder returns the order even with a refusal, which does not stand if the key shows it to be a repeat.
func readOrder(r request.Reader, c twilio.Create, key string) (*request.Order, *refusal.Refusal) {
	d := request.Draft{From: c.From, To: request.Recipients{c.To}, Text: c.Body, Reference: c.ServiceSID}
	if !c.SendAt.IsZero() {
		d.SendAt = c.SendAt.UTC().Format(time.RFC3339Nano)
	}
	if c.Validity != 0 {
		d.Validity = c.Validity.String()
	}
	o, refused := r.Read(&d)
	if key != "" {
		d.CallbackURL = c.StatusCallback
		o.Message.RequestKey = key
		o.Message.RequestDigest = d.Digest()
	}
	switch {
	case refused != nil:
		return o, refused
	case d.SendAt != "" && o.Message.SendAt == 0:
		return o, refusal.New(refusal.InvalidSchedule, "the time has passed").In("send_at")
	}
	return o, useCallback(o, r.Account, c.StatusCallback)
}

// useCallback has an order's statuses told in Twilio's form, at the given address or else at the account's.
// With neither, they go where those of the JSON API do.
func useCallback(o *request.Order, a *config.Account, address string) *refusal.Refusal {
	hook := &timeline.Hook{Style: timeline.TwilioHook, Lane: "twilio-status"}
	switch {
	case address == "" && (a.Twilio == nil || a.Twilio.StatusURL == ""):
		return nil
	case a.TwilioToken() == "":
		const why = "the gateway has only a hash of the account's password, so it cannot sign callbacks; the operator can set the password again, or a signing_token"
		return refusal.New(refusal.InvalidRequest, why).In(callbackField)
	case address != "":
		var refused *refusal.Refusal
		if hook, refused = request.Callback(a, timeline.TwilioHook, address); refused != nil {
			return refused.In(callbackField)
		}
	}
	o.Message.Hook = hook
	o.Message.Wishes = timeline.WantSent | timeline.WantSuccess | timeline.WantFailure | timeline.WantRefusal
	return nil
}

// stored returns a new message as it was accepted, or that of an earlier request as it stands.
func (e *Edge) stored(ctx context.Context, t admit.Ticket) (index.Message, error) {
	if t.Earlier != 0 {
		return e.Messages.Get(context.WithoutCancel(ctx), t.Earlier.String())
	}
	m, err := index.Describe(t.IDs[0], t.Logs[0], content.Decode)
	if err != nil {
		return m, problem.Internal(ctx, e.Log, err)
	}
	return m, nil
}

// fromSendError answers 500 for a message that may be stored, since a 503 tells a client that it is not.
func (e *Edge) fromSendError(ctx context.Context, err error) *twilio.Error {
	if refused, ok := errors.AsType[*refusal.Refusal](err); ok {
		return fromRefusal(refused)
	}
	if errors.Is(err, db.ErrUnsure) {
		return twilio.Errorf(twilio.InternalError, "%s", err)
	}
	return fromProblem(problem.Internal(ctx, e.Log, err))
}

func (e *Edge) createElsewhere(w http.ResponseWriter, r *http.Request, keeper peer.Target, form url.Values) *twilio.Error {
	header := http.Header{keyHeader: r.Header[keyHeader], request.PinHeader: r.Header[request.PinHeader]}
	call := peer.Call{Method: http.MethodPost, Path: PeerPath, Header: header, Body: []byte(form.Encode())}
	reply, err := e.Peers.ExchangeOrGiveUp(r.Context(), keeper, call)
	switch {
	case err != nil:
		return twilio.Errorf(twilio.InternalError, "%s, and may have taken the request; repeat it with the same key.", peer.NotAnswering(keeper))
	case reply.Status == http.StatusNotFound:
		return twilio.Errorf(twilio.Unavailable, "The node that keeps this key has not been upgraded, so nothing was sent.")
	}
	for _, name := range [...]string{"Content-Type", "Retry-After", replayedHeader} {
		w.Header()[name] = reply.Header[name]
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // the caller has gone
	return nil
}
