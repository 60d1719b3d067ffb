package httpout

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// kannelKind is Kannel's sendsms. It gives no id, so ours goes into the address that it calls back.
type kannelKind struct{ *config.Connection }

func (k kannelKind) abilities() Abilities {
	return Abilities{Binary: true, TextHeader: true, Flash: true, Classes: true, ProtocolID: true, Split: k.Split}
}

// kannelCoding returns Kannel's own number for a message's alphabet.
func kannelCoding(m *Message) string {
	switch {
	case m.Binary:
		return "1"
	case m.Unicode:
		return "2"
	default:
		return "0"
	}
}

func (k kannelKind) submit(m *Message) request {
	query := url.Values{"username": {k.User}, "password": {string(k.Password)}, "to": {m.To.Plain}, "coding": {kannelCoding(m)}}
	if m.From.Plain != "" {
		query.Set("from", m.From.Plain)
	}
	if m.Binary {
		query.Set("text", string(m.Data))
	} else {
		query.Set("text", m.Text)
		query.Set("charset", "UTF-8")
	}
	if m.Header != nil {
		query.Set("udh", string(m.Header))
	}
	if m.ProtocolID != 0 {
		query.Set("pid", fmt.Sprint(m.ProtocolID))
	}
	if class := m.class(); class != noClass {
		query.Set("mclass", strconv.Itoa(class))
	}
	if validity := m.validity(time.Minute, 365*24*time.Hour); validity > 0 {
		query.Set("validity", fmt.Sprint(int(math.Ceil(validity.Minutes()))))
	}
	if k.CallbackURL != "" {
		own := fmt.Sprintf("%s?id=%s&to=%s", string(k.CallbackURL), m.Reference, m.To.digits())
		query.Set("dlr-mask", "31")
		query.Set("dlr-url", strings.ReplaceAll(own, "%", "%%")+"&status=%d&reply=%A")
	}
	path := "/cgi-bin/sendsms"
	if strings.Count(k.URL, "/") > len("//") { // the url has a path of its own
		path = ""
	}
	return request{method: http.MethodGet, target: path + "?" + query.Encode()}
}

func (kannelKind) judge(m *Message, a *answer) verdict {
	said := strings.TrimSpace(a.body)
	// Kannel answers 202. Others with its interface answer 200, but so does any web server at a wrong url.
	if a.status == http.StatusAccepted || (a.ok() && (strings.HasPrefix(said, "0:") || strings.HasPrefix(said, "3:") || strings.HasPrefix(said, "Sent."))) {
		return taken(m.Reference)
	}
	v := verdict{fault: faultOf(a.status)}
	if !strings.ContainsAny(said, "<%") { // a page may quote the request
		v.words = said
	}
	if strings.HasPrefix(said, "Not routable") || strings.HasPrefix(said, "Sender missing") {
		v.fault = notServed
	} else if strings.HasPrefix(said, "DLR-URL") {
		v.fault = badAccount
	}
	return v
}

func (kannelKind) inboundSuffix() string { return "?id=%I&from=%p&to=%P&text=%b&coding=%c&udh=%u" }

func (kannelKind) read(f field) notices {
	if f.has("status") {
		return notices{statuses: []status{kannelStatus(f)}}
	}
	m := inbound{id: f.get("id"), from: timeline.Address{Addr: f.get("from")}, to: timeline.Address{Addr: f.get("to")}, header: []byte(f.text("udh"))}
	switch said, coding := f.text("text"), f.get("coding"); {
	case coding == "1":
		m.content = binary([]byte(said))
	case coding == "2" && !strings.EqualFold(f.get("charset"), "UTF-8"):
		m.content = text.Content{Alphabet: text.UCS2, Coding: 0x08, Data: []byte(said)}
	default:
		m.content = text.New(said)
	}
	return notices{messages: []inbound{m}}
}

// kannelStatus takes the error code, and the kind of a failure, from the SMSC's own receipt where Kannel passes that on.
func kannelStatus(f field) status {
	s := status{id: f.get("id"), handset: f.get("to"), remark: f.get("reply")}
	receipt, _ := new(correlate.Dialect).Read(&smpp.DeliverSM{ESMClass: smpp.ESMReceipt, ShortMessage: []byte(s.remark)})
	switch f.get("status") {
	case "1":
		s.state = timeline.Delivered
	case "2":
		s.state = timeline.Undeliverable
		if receipt.State.Failed() {
			s.state = receipt.State
		}
	case "34":
		s.state = timeline.Expired
	case "16":
		s.state = timeline.Rejected
	case "8":
		s.state = timeline.Accepted
	default:
		s.state = timeline.Enroute
	}
	s.word = s.state.String()
	s.code = receipt.Error
	return s
}
