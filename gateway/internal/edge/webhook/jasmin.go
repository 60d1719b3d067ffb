package webhook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/compat"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// receiptFields find the parameters that come from a receipt's text. Jasmin gives ND for one that is missing.
var receiptFields = map[string]*regexp.Regexp{
	"sub": regexp.MustCompile(`(?i)\bsub:(\d+)`), "dlvrd": regexp.MustCompile(`(?i)\bdlvrd:(\d+)`),
	"subdate": regexp.MustCompile(`(?i)\bsubmit date:(\d+)`), "donedate": regexp.MustCompile(`(?i)\bdone date:(\d+)`),
}

var receiptText = regexp.MustCompile(`(?is)\btext:`)

func jasminReceiptRequest(ctx context.Context, n *notice) (*http.Request, error) {
	m := n.message
	form := url.Values{"id": {compat.UUID(m.ID, 0)}, "level": {"1"}, "connector": {m.Carrier()}}
	switch {
	case n.State == timeline.Sent:
		form.Set("message_status", smpp.StatusOK.String())
	case n.neverTaken():
		form.Set("message_status", cmp.Or(smpp.Status(n.cause.Status), smpp.StatusSubmitFailed).String())
	default:
		head := receiptText.Split(string(n.cause.Raw), 2)
		head = append(head, "", "")
		for name, field := range receiptFields {
			form.Set(name, "ND")
			if field.MatchString(head[0]) {
				form.Set(name, field.FindStringSubmatch(head[0])[1])
			}
		}
		form.Set("level", "2")
		form.Set("message_status", pdu.MessageState(n.State).String())
		form.Set("id_smsc", n.carrierID())
		form.Set("connector", n.carrierID()) // as Jasmin does, whatever its manual says
		form.Set("err", cmp.Or(n.Error, "ND"))
		form.Set("text", head[1])
	}
	return formRequest(ctx, compat.ParseDetail(m.Hook.Detail).Method, m.Hook.URL, form)
}

func (s *service) jasminRequest(ctx context.Context, n *notice) (*http.Request, error) {
	m := n.message
	form := url.Values{
		"id": {s.codes.id}, "from": {m.From.String()}, "to": {m.To.String()}, "origin-connector": {m.Carrier()},
		"content": {s.codes.text}, "binary": {hex.EncodeToString(octetsOf(m))}, "coding": {strconv.Itoa(s.codes.dataCoding)},
	}
	if missing := missingParts(m); missing != "" {
		form.Set("missing_parts", missing)
	}
	return formRequest(ctx, s.JasminMethod, string(s.JasminURL), form)
}

// octetsOf returns a message's user data as it came. If that is text, each gap is marked in its alphabet.
func octetsOf(m *timeline.Message) (octets []byte) {
	gap, _ := text.Encode(text.Alphabet(m.Contents()[0].Alphabet), timeline.Gap)
	for _, run := range m.Runs() {
		if run == nil {
			octets = append(octets, gap...)
		}
		for _, c := range run {
			octets = append(octets, c.Data...)
		}
	}
	return octets
}

func formRequest(ctx context.Context, method, target string, form url.Values) (*http.Request, error) {
	if strings.EqualFold(method, http.MethodGet) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
		if err == nil {
			request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+form.Encode(), "&")
		}
		return request, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, strings.NewReader(form.Encode()))
	if err == nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return request, err
}

func judgeJasmin(_ *notice, status int, _ http.Header, body []byte) link.CallResult {
	if status < http.StatusBadRequest && string(bytes.TrimSpace(body)) != "ACK/Jasmin" {
		return link.CallResult{Reason: fmt.Sprintf("the endpoint answered %d, but not with ACK/Jasmin", status)}
	}
	return link.CallResult{Taken: status < http.StatusBadRequest}
}
