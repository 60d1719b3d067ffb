package httpout

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp/text"
)

// describedKind is the kind http: an API that the configuration describes.
type describedKind struct {
	*config.Connection
	form                                       config.AnswerForm
	id, accepted, rejected, temporary, account *regexp.Regexp // nil if not set
}

func newDescribedKind(c *config.Connection) describedKind {
	k := describedKind{Connection: c, form: *cmp.Or(c.Answer, new(config.AnswerForm))}
	compile := func(pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		return regexp.MustCompile(pattern) // it has passed its check
	}
	k.id = compile(k.form.IDPattern)
	k.accepted = compile(k.form.Accepted)
	k.rejected = compile(k.form.Rejected)
	k.temporary = compile(k.form.Temporary)
	k.account = compile(k.form.Account)
	return k
}

func (k describedKind) abilities() Abilities {
	r := k.Request
	hasHeader := r.Uses("udh", "udh_hex")
	return Abilities{Binary: hasHeader && r.Uses("coding") && r.Uses("octets", "hex"), TextHeader: hasHeader, Split: k.Split}
}

// value returns what a placeholder stands for. For a poll, m has only its Reference, which is the id.
func (k describedKind) value(name string, m *Message) string {
	switch name {
	case "to":
		return m.To.Plain
	case "to_e164":
		return m.To.E164
	case "from":
		return m.From.Plain
	case "from_e164":
		return m.From.E164
	case "text":
		return m.Text
	case "coding":
		return kannelCoding(m)
	case "octets":
		return string(octetsOf(m))
	case "hex":
		return hex.EncodeToString(octetsOf(m))
	case "udh":
		return string(m.Header)
	case "udh_hex":
		return hex.EncodeToString(m.Header)
	case "reference", "id":
		return m.Reference
	case "callback":
		return string(k.CallbackURL)
	case "user":
		return k.User
	case "password":
		return string(k.Password)
	default:
		return basic(k.Connection)
	}
}

// octetsOf returns a message's content as Kannel's %b has it: UTF-8 for GSM text, UTF-16BE for other text, and binary as it is.
func octetsOf(m *Message) []byte {
	switch {
	case m.Binary:
		return m.Data
	case m.Unicode:
		data, _ := text.Encode(text.UCS2, m.Text) // it holds any text
		return data
	default:
		return []byte(m.Text)
	}
}

func (k describedKind) fill(t config.Template, m *Message, escape func(string) string) string {
	return t.Fill(func(name string) string { return escape(k.value(name, m)) })
}

// escapeURL suits a path as well as a query or a form. A dot is escaped too, or a text could be the step "..".
func escapeURL(value string) string {
	if value == "." || value == ".." {
		return strings.Repeat("%2E", len(value))
	}
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

func escapeJSON(value string) string {
	quoted, _ := json.Marshal(value) // a string cannot fail
	return string(quoted[1 : len(quoted)-1])
}

func escapeXML(value string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(value)) // a builder takes any write
	return escaped.String()
}

func unescaped(value string) string { return value }

func (k describedKind) request(method string, path config.Template, m *Message) request {
	r := request{method: method, target: k.fill(path, m, escapeURL), header: make(http.Header)}
	r.shown, _, _ = strings.Cut(string(path), "?")
	for name, value := range k.Request.Headers {
		r.header.Set(name, k.fill(value, m, unescaped))
	}
	return r
}

func (k describedKind) submit(m *Message) request {
	r := k.request(strings.ToUpper(k.Request.Method), k.Request.Path, m)
	if k.Request.Body == "" {
		return r
	}
	contentType, escape := jsonType, escapeJSON
	switch k.Request.Format {
	case "form":
		contentType, escape = formType, escapeURL
	case "xml":
		contentType, escape = "application/xml; charset=utf-8", escapeXML
	case "text":
		contentType, escape = "text/plain; charset=utf-8", unescaped
	}
	r.header.Set("Content-Type", cmp.Or(r.header.Get("Content-Type"), contentType))
	r.body = k.fill(k.Request.Body, m, escape)
	return r
}

func (k describedKind) judge(m *Message, a *answer) verdict {
	said := a.body
	v := verdict{fault: faultOf(a.status), words: a.get(k.form.Reason)}
	if k.form.Status != "" {
		said = a.get(k.form.Status)
		v.code = said
	}
	says := func(pattern *regexp.Regexp) bool { return pattern != nil && pattern.MatchString(said) }
	id := k.idOf(m, a)
	switch {
	case !a.ok() && v.fault != badMessage: // its status says more than its body can
	case a.ok() && says(k.accepted):
		return taken(cmp.Or(id, m.Reference))
	case says(k.rejected):
		v.fault = badMessage
	case says(k.temporary):
		v.fault = unavailable
	case says(k.account):
		v.fault = badAccount
	case a.ok() && k.accepted == nil && id != "":
		return taken(id)
	default: // with a mistake in the patterns, sending it again would repeat it for days
		v.fault = badMessage
	}
	return v
}

// idOf returns the id that callbacks will quote, or "" if the answer lacks it.
func (k describedKind) idOf(m *Message, a *answer) string {
	switch {
	case k.form.ID != "":
		return a.get(k.form.ID)
	case k.id == nil:
		return m.Reference
	}
	if groups := k.id.FindStringSubmatch(a.body); groups != nil {
		return strings.TrimSpace(groups[1])
	}
	return ""
}

// read takes an entry for a handset's message if it has a text and no status that names a message.
func (k describedKind) read(f field) (told notices) {
	c, in := k.Callback, k.Inbound
	if c != nil {
		for _, entry := range f.all(c.List) {
			if in == nil || entry.has(c.Status) {
				told.statuses = append(told.statuses, status{id: entry.get(c.ID), handset: entry.get(c.To), word: entry.get(c.Status), code: entry.get(c.Error)})
			}
		}
	}
	if in != nil {
		for _, entry := range f.all(in.List) {
			if c == nil || c.List != in.List || !entry.has(c.Status) {
				from := timeline.Address{Addr: entry.get(in.From)}
				to := timeline.Address{Addr: entry.get(in.To)}
				told.messages = append(told.messages, inbound{id: entry.get(in.ID), from: from, to: to, content: text.New(entry.text(in.Text))})
			}
		}
	}
	return told
}

func (k describedKind) reply() (contentType, body string) {
	return "text/plain", cmp.Or(k.Callback, new(config.CallbackForm)).Reply
}

func (k describedKind) poll(id string, _ time.Duration) []request {
	if k.Poll == nil {
		return nil
	}
	return []request{k.request(http.MethodGet, k.Poll.Path, &Message{Reference: id})}
}

func (k describedKind) readPoll(id string, answer field) []status {
	return []status{{id: id, word: answer.get(k.Poll.Status), code: answer.get(k.Poll.Error)}}
}
