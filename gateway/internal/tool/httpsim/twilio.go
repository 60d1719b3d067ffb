package httpsim

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
)

// twilioPrice is the price of a part, in hundred-thousandths of a dollar.
const twilioPrice = 750

// twilioAPI plays Twilio's Messages API: it creates and fetches, but neither schedules nor lists.
type twilioAPI struct{ *Supplier }

func newTwilio(s *Supplier) (dialect, error) {
	if user := s.options.User; user != "" && !twilio.IsSID("AC", user) {
		return nil, fmt.Errorf("the user %q is not an account sid, which is AC and 32 hexadecimal digits", user)
	}
	return twilioAPI{s}, nil
}

func (t twilioAPI) route(mux *http.ServeMux) {
	mux.HandleFunc("POST "+twilio.MessagesPath("{account}"), t.create)
	mux.HandleFunc("GET /"+twilio.Version+"/Accounts/{account}/Messages/{file}", t.fetch)
	mux.HandleFunc("/", t.notFound)
}

func (t twilioAPI) notFound(w http.ResponseWriter, r *http.Request) {
	t.reject(w, twilio.Errorf(twilio.NotFound, "The requested resource %s was not found", r.URL.Path))
}

func (t twilioAPI) reject(w http.ResponseWriter, e *twilio.Error) {
	t.invalid.Add(1)
	writeJSON(w, e.Status, e)
}

// authenticate answers a request whose credentials are wrong. An API key's sid does in place of the account's.
func (t twilioAPI) authenticate(w http.ResponseWriter, r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	account := r.PathValue("account")
	if twilio.IsSID("AC", account) && (user == account || twilio.IsSID("SK", user)) && t.admits(account, password) {
		return true
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="Twilio API"`)
	t.reject(w, twilio.Errorf(twilio.Unauthenticated, "Authenticate"))
	return false
}

func (t twilioAPI) create(w http.ResponseWriter, r *http.Request) {
	if !t.authenticate(w, r) {
		return
	}
	m, invalid := readTwilio(r)
	if invalid != nil {
		t.reject(w, invalid)
		return
	}
	m.IDs = []string{t.newSID()}
	created := describeTwilio(m, twilio.Queued, 0)
	if fate := t.submit(w, m); fate.Refusal != 0 {
		e := twilioRefusal(fate.Refusal)
		writeJSON(w, e.Status, e)
		return
	}
	created.DateCreated = twilio.Date(m.takenAt)
	created.DateUpdated = twilio.Date(m.takenAt)
	writeJSON(w, http.StatusCreated, created)
}

func (t twilioAPI) newSID() string { return "SM5d0c9e1a7b3f4c62" + t.newID() }

func readTwilio(r *http.Request) (*Message, *twilio.Error) {
	if err := r.ParseForm(); err != nil {
		return nil, twilio.Errorf(twilio.InvalidParameter, "The form cannot be read: %v", err)
	}
	c, invalid := twilio.ReadCreate(r.PostForm)
	to, hasPlus := strings.CutPrefix(c.To, "+")
	from := strings.TrimPrefix(c.From, "+")
	switch {
	case invalid != nil:
		return nil, invalid
	case !hasPlus || !isNumber(to, 7):
		return nil, twilio.Errorf(twilio.InvalidTo, "Invalid 'To' Phone Number: %s", c.To)
	case c.From != "" && (!isSender(from) || (isNumber(from, 9) && from == c.From)): // only a short code has no plus
		return nil, twilio.Errorf(twilio.InvalidFrom, "Invalid From Number: %s", c.From)
	case hostHasUnderscore(c.StatusCallback):
		return nil, twilio.Errorf(twilio.InvalidCallback, "The StatusCallback URL is not a valid URL")
	case !c.SendAt.IsZero():
		return nil, twilio.Errorf(twilio.InvalidParameter, "The simulator does not schedule messages")
	}
	m := &Message{From: from, To: to, Validity: c.Validity, CallbackURL: c.StatusCallback, user: r.PathValue("account"), wantsOpen: true}
	_, m.password, _ = r.BasicAuth()
	m.setText(c.Body)
	return m, nil
}

func hostHasUnderscore(address string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.Contains(u.Host, "_")
}

func twilioRefusal(r Refusal) *twilio.Error {
	switch r {
	case BadNumber:
		return twilio.Errorf(twilio.InvalidTo, "Invalid 'To' Phone Number")
	case OptedOut:
		return twilio.Errorf(twilio.Unsubscribed, "Attempt to send to unsubscribed recipient")
	case BadSender:
		return twilio.Errorf(twilio.FromNotOwned, "The 'From' number is not a message-capable number of this account")
	case Throttled:
		return twilio.Errorf(twilio.TooManyRequests, "Too Many Requests")
	case NoFunds:
		return twilio.Errorf(twilio.AccountNotActive, "Account not active")
	case Unavailable:
		return twilio.Errorf(twilio.Unavailable, "Service unavailable")
	}
	return twilio.Errorf(twilio.InternalError, "Internal Server Error")
}

func (t twilioAPI) fetch(w http.ResponseWriter, r *http.Request) {
	if !t.authenticate(w, r) {
		return
	}
	t.polls.Add(1)
	sid, isJSON := strings.CutSuffix(r.PathValue("file"), ".json")
	m := t.history.find(sid)
	if !isJSON || m == nil || m.user != r.PathValue("account") {
		t.notFound(w, r)
		return
	}
	now := m.state()
	status, code := twilioStatus(now.state)
	found := describeTwilio(m, status, code)
	found.DateCreated = twilio.Date(m.takenAt)
	found.DateSent = twilio.Date(m.takenAt)
	found.DateUpdated = twilio.Date(now.at)
	if price := twilioPrice * m.Parts; now.state != Pending {
		found.Price = new(fmt.Sprintf("-%d.%05d", price/100_000, price%100_000))
	}
	writeJSON(w, http.StatusOK, found)
}

func describeTwilio(m *Message, status twilio.Status, code twilio.Code) twilio.Message {
	d := twilio.NewMessage(m.user, m.IDs[0])
	d.Direction = twilio.OutboundAPI
	d.To = twilio.Address(m.To)
	d.Body = m.Text
	d.NumSegments = strconv.Itoa(m.Parts)
	d.PriceUnit = new("USD")
	if m.From != "" {
		d.From = new(twilio.Address(m.From))
	}
	d.SetStatus(status, code)
	return d
}

func twilioStatus(state State) (twilio.Status, twilio.Code) {
	switch state {
	case Delivered:
		return twilio.Delivered, 0
	case Undeliverable:
		return twilio.Undelivered, twilio.UnknownHandset
	case Expired:
		return twilio.Failed, twilio.ValidityExpired
	case Rejected:
		return twilio.Failed, twilio.UnknownError
	}
	return twilio.Sent, 0
}

func (t twilioAPI) status(m *Message, _ int, state State) (callback, bool) {
	about := twilio.Callback{AccountSID: m.user, SID: m.IDs[0], From: twilio.Address(m.From), To: twilio.Address(m.To)}
	return signedByTwilio(m.password, m.CallbackURL, about.StatusForm(twilioStatus(state))), true
}

func (t twilioAPI) inbound(address string, m *Message) []callback {
	about := twilio.Callback{AccountSID: m.user, SID: t.newSID(), From: twilio.Address(m.From), To: twilio.Address(m.To)}
	return []callback{signedByTwilio(m.password, address, about.InboundForm(m.Text, strconv.Itoa(m.Parts)))}
}

func signedByTwilio(token, address string, form url.Values) callback {
	return callback{url: address, contentType: formType, body: form.Encode(), signature: twilio.Sign(token, address, form)}
}
