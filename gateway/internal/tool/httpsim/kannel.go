package httpsim

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/smsgw/smsgw/smpp/text"
)

// kannel plays the sendsms interface of Kannel 1.4.5, for an account with no limit on parts. It gives no id in its answer.
type kannel struct{ *Supplier }

// The bits of a dlr-mask.
const (
	dlrDelivered   = 1
	dlrUndelivered = 2
	dlrSubmitted   = 8
	dlrRefused     = 16
	dlrExpired     = 32 | dlrUndelivered
)

func (k kannel) route(mux *http.ServeMux) {
	mux.HandleFunc("GET /cgi-bin/sendsms", k.send)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { k.reject(w, http.StatusNotFound, "Unknown request.") })
}

func answerKannel(w http.ResponseWriter, status int, words string) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, words) // it fails only if the client has gone
}

func (k kannel) reject(w http.ResponseWriter, status int, words string) {
	k.invalid.Add(1)
	answerKannel(w, status, words)
}

func (k kannel) send(w http.ResponseWriter, r *http.Request) {
	f := r.URL.Query()
	if !k.admits(cmp.Or(f.Get("username"), f.Get("user")), cmp.Or(f.Get("password"), f.Get("pass"))) {
		k.reject(w, http.StatusForbidden, "Authorization failed for sendsms")
		return
	}
	m, fault := readKannel(f)
	if fault != "" {
		k.reject(w, http.StatusBadRequest, fault)
		return
	}
	m.IDs = []string{k.newID()}
	switch k.submit(w, m).Refusal {
	case BadNumber, OptedOut:
		answerKannel(w, http.StatusBadRequest, "Number(s) has/have been denied by white- and/or black-lists.")
	case BadSender:
		answerKannel(w, http.StatusForbidden, "Not routable. Do not try again.")
	case NoFunds: // Kannel has no funds; its owner would close the account
		answerKannel(w, http.StatusForbidden, "Authorization failed for sendsms")
	case Throttled, Unavailable:
		w.Header().Del("Retry-After")
		answerKannel(w, http.StatusServiceUnavailable, "Temporal failure, try again later.")
	case InternalError:
		answerKannel(w, http.StatusInternalServerError, "Sending failed.")
	default:
		answerKannel(w, http.StatusAccepted, "0: Accepted for delivery")
	}
}

// readKannel returns a message, or Kannel's words for what is wrong with it.
func readKannel(f url.Values) (*Message, string) {
	number := func(name string) int {
		n, _ := strconv.Atoi(f.Get(name)) // what does not parse counts as unset
		return n
	}
	m := &Message{
		From: strings.TrimPrefix(f.Get("from"), "+"), To: strings.TrimPrefix(f.Get("to"), "+"), UDH: []byte(f.Get("udh")),
		Flash: f.Get("mclass") == "0", Validity: time.Duration(number("validity")) * time.Minute,
		CallbackURL: f.Get("dlr-url"), dlrMask: number("dlr-mask"), wantsOpen: true,
	}
	coding := number("coding")
	if !f.Has("coding") && len(m.UDH) > 0 {
		coding = 1
	}
	switch {
	case m.To == "":
		return nil, "Missing receiver number, rejected"
	case !isNumber(m.To, 1):
		return nil, "Number(s) has/have been denied by white- and/or black-lists."
	case m.From == "":
		return nil, "Sender missing and no global set, rejected"
	case len(m.UDH) > 0 && int(m.UDH[0]) != len(m.UDH)-1:
		return nil, "UDH field misformed, rejected"
	case m.CallbackURL != "" && !strings.HasPrefix(m.CallbackURL, "http://") && !strings.HasPrefix(m.CallbackURL, "https://"):
		return nil, "DLR-URL field misformed, rejected"
	case m.dlrMask < 0 || m.dlrMask > 66:
		return nil, "DLR-Mask field misformed, rejected"
	case coding < 0 || coding > 2:
		return nil, "Coding field misformed, rejected"
	case m.Validity < 0:
		return nil, "Validity field misformed, rejected"
	case !readKannelContent(m, coding, strings.ToUpper(f.Get("charset")), f.Get("text")):
		return nil, "Charset or body misformed, rejected"
	}
	return m, ""
}

// readKannelContent knows only the charsets UTF-8 and UTF-16BE.
func readKannelContent(m *Message, coding int, charset, body string) bool {
	switch {
	case coding == 1:
		m.Data = []byte(body)
		m.setContent(text.Content{Alphabet: text.Binary, Data: m.Data})
	case coding == 2 && (charset == "" || charset == "UTF-16BE"):
		m.setContent(text.Content{Alphabet: text.UCS2, Data: []byte(body)})
	case (charset != "" && charset != "UTF-8") || !utf8.ValidString(body):
		return false
	case coding == 2:
		m.setContent(text.New(body).AsUCS2())
	default:
		m.setContent(asGSM(body))
	}
	return true
}

func (k kannel) status(m *Message, _ int, state State) (callback, bool) {
	event := [...]int{Delivered: dlrDelivered, Undeliverable: dlrUndelivered, Expired: dlrExpired, Rejected: dlrRefused, Pending: dlrSubmitted}[state]
	receipt := func(stat, code string) string { return "id:" + m.IDs[0] + " stat:" + stat + " err:" + code + " text:" }
	words := [...]string{
		Delivered: receipt("DELIVRD", "000"), Undeliverable: receipt("UNDELIV", "001"), Expired: receipt("EXPIRED", "027"),
		Rejected: "NACK/0x0000000b/Invalid Destination Address", Pending: "ACK/",
	}[state]
	codes := map[byte]string{'d': strconv.Itoa(event), 'F': m.IDs[0], 'p': m.To, 'P': m.From, 'A': words, 'a': words, 'b': words}
	return k.callback(m.CallbackURL, codes), m.dlrMask&event != 0
}

func (k kannel) inbound(address string, m *Message) []callback {
	codes := map[byte]string{'p': m.From, 'P': m.To, 'a': strings.Join(strings.Fields(m.Text), " "), 'b': m.Text, 'c': "0", 'C': "UTF-8", 'u': ""}
	if m.Unicode {
		codes['b'] = string(text.New(m.Text).Data)
		codes['c'] = "2"
		codes['C'] = "UTF-16BE"
	}
	return []callback{k.callback(address, codes)}
}

// callback fills a template's escape codes. As in Kannel, one that is not known stays as it is.
func (k kannel) callback(template string, codes map[byte]string) callback {
	now := time.Now().UTC()
	codes['I'] = k.newUUID()
	codes['i'] = "sim"
	codes['t'] = now.Format(time.DateTime)
	codes['T'] = strconv.FormatInt(now.Unix(), 10)
	var address strings.Builder
	for {
		before, rest, _ := strings.Cut(template, "%")
		address.WriteString(before)
		if rest == "" {
			break
		}
		if value, known := codes[rest[0]]; known {
			address.WriteString(url.QueryEscape(value))
		} else {
			address.WriteString("%" + strings.TrimPrefix(rest[:1], "%"))
		}
		template = rest[1:]
	}
	return callback{url: address.String(), acknowledges: func(status int) bool { return status == http.StatusOK || status == http.StatusAccepted }}
}
