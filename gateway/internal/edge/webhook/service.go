package webhook

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/compat"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/smpp/text"
)

// A service is one of an account's services, with an inbound message for it.
type service struct {
	*config.Service
	codes codes
}

// serviceStyle chooses the service again for each try, so that a corrected configuration helps what is waiting.
func serviceStyle(n *notice) (style, error) {
	m := n.message
	words, binary := m.Text(content.Decode)
	i := n.account.ServiceFor(config.Inbound{From: m.From.Key(), To: m.To.Key(), Carrier: cmp.Or(n.hiddenCarrier, m.Carrier()), Text: content.Opening(m)})
	if i < 0 {
		return style{}, errors.New("the account no longer has a service for this message")
	}
	s := &service{Service: &n.account.Services[i]}
	s.read(n, words, binary)
	switch {
	case s.JasminURL != "":
		return style{s.jasminRequest, judgeJasmin}, nil
	case s.GetURL != "" || s.PostURL != "":
		return style{s.request, s.judge}, nil
	default:
		return style{nil, s.answerItself}, nil
	}
}

func (s *service) read(n *notice, words string, binary []byte) {
	m := n.message
	first := n.message.Contents()[0]
	s.codes = codes{
		handset: number.Typed(m.From), own: cmp.Or(s.Sender, number.Typed(m.To)), text: words, id: compat.UUID(m.ID, 0), carrier: m.Carrier(), name: s.Name,
		account: n.account.Sendsms.SystemIDs[m.Carrier()], binfo: m.ServiceType, metaData: metaData("", m.TLVs, n.account.Sendsms.TLVs),
		event: unset, class: unset, waiting: unset, dataCoding: int(first.Coding), at: m.AcceptedAt.UTC(),
	}
	c := &s.codes
	switch alphabet := text.Alphabet(first.Alphabet); {
	case alphabet == text.Binary:
		c.coding, c.text = compat.CodingBinary, string(binary)
	case alphabet == text.UCS2 && !s.Recode:
		data, _ := text.Encode(text.UCS2, words)
		c.coding, c.text = compat.CodingUCS2, string(data)
	}
	switch dcs := c.dataCoding; { // 3GPP TS 23.038 §4
	case dcs >= 0xF0 || (dcs < 0x80 && dcs&0x10 != 0):
		c.class = dcs & 3
	case dcs >= 0xC0:
		c.waiting = dcs&3 | ^dcs&8>>1
	}
	if len(first.Header) > 0 {
		c.udh = string(append([]byte{byte(len(first.Header))}, first.Header...))
	}
}

func (s *service) request(ctx context.Context, n *notice) (request *http.Request, err error) {
	c := &s.codes
	headers := make(map[string]string)
	if s.SendSender {
		headers["From"] = c.handset
	}
	if s.GetURL != "" {
		request, err = c.request(ctx, http.MethodGet, string(s.GetURL), nil)
	} else if request, err = c.request(ctx, http.MethodPost, string(s.PostURL), strings.NewReader(s.body())); err == nil {
		request.Header.Set("Content-Type", [...]string{`text/plain; charset="UTF-8"`, "application/octet-stream", `text/plain; charset="UTF-16BE"`}[c.coding])
		headers["To"] = c.own
		headers["Time"] = c.at.Format(time.DateTime)
		headers["SMSC"] = c.carrier
		headers["Service"] = c.name
		headers["UDH"] = escape(c.udh)
		headers["BInfo"] = c.binfo
		headers["Meta-Data"] = c.metaData
		for name, value := range s.numbers(n) {
			if value != unset {
				headers[name] = strconv.Itoa(value)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if missing := missingParts(n.message); missing != "" {
		request.Header.Set("X-Smsgw-Missing-Parts", missing)
	}
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldValue(value) { // a sender's name may hold anything
			value = escape(value)
		}
		if value != "" {
			request.Header["X-Kannel-"+name] = []string{value} // in Kannel's spelling, for those who compare it exactly
		}
	}
	return request, nil
}

// missingParts lists the numbers of the parts that never came, with commas between.
func missingParts(m *timeline.Message) string {
	var numbers []string
	for _, seq := range m.MissingSegments() {
		numbers = append(numbers, strconv.Itoa(seq))
	}
	return strings.Join(numbers, ",")
}

func (s *service) numbers(n *notice) map[string]int {
	c := &s.codes
	numbers := map[string]int{"Coding": c.coding, "MClass": c.class, "MWI": c.waiting, "PID": int(n.message.ProtocolID)}
	if c.dataCoding >= 0xF0 {
		numbers["Alt-DCS"] = 1
	} else if c.dataCoding < 0x40 {
		numbers["Alt-DCS"], numbers["Compress"] = 0, c.dataCoding>>5
	}
	return numbers
}

func (s *service) body() string {
	c := &s.codes
	if !s.StripKeyword || c.coding == compat.CodingBinary {
		return c.text
	}
	words := c.text
	if c.coding == compat.CodingUCS2 {
		words = text.Content{Alphabet: text.UCS2, Data: []byte(words)}.String()
	}
	const spaces = " \t\r\n"
	words = strings.TrimLeft(words, spaces)
	words = strings.TrimLeft(strings.TrimLeftFunc(words, func(r rune) bool { return !strings.ContainsRune(spaces, r) }), spaces)
	if c.coding == compat.CodingUCS2 {
		data, _ := text.Encode(text.UCS2, words)
		return string(data)
	}
	return words
}

// judge counts the message as taken even if its reply cannot be sent, because the service has acted on it.
func (s *service) judge(n *notice, status int, header http.Header, body []byte) link.CallResult {
	result := judgeKannel(n, status, header, body)
	if !result.Taken {
		return result
	}
	err := errors.New("its body is over 256 KiB")
	if len(body) < maxAnswer || !s.Reply {
		talk := compat.Conversation{Account: n.account, Service: s.Service, Handset: n.message.From, Own: n.message.To, Carrier: s.codes.carrier}
		var reply *request.Order
		reply, err = talk.Reply(header, body)
		if reply != nil {
			result.Replies = []*request.Order{reply}
		}
	}
	if err != nil {
		result.Reason = "the service took it, but its reply was not sent: " + err.Error()
	}
	return result
}

func (s *service) answerItself(n *notice, _ int, _ http.Header, _ []byte) link.CallResult {
	s.codes.text, _ = n.message.Text(content.Decode)
	words := s.codes.fill(s.Text, func(value string) string { return value })
	result := s.judge(n, http.StatusOK, http.Header{"Content-Type": {"text/plain"}}, []byte(words))
	result.Reason = cmp.Or(result.Reason, "the service has a fixed text")
	return result
}
