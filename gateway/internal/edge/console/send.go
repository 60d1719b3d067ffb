package console

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/customer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

type sendPage struct {
	customer.AccountOverview
	Key    string // the form's idempotency key, so that a double click sends one message
	Faults faults
}

func sendForm(v *visit) error { return showSendForm(v, nil) }

func showSendForm(v *visit, refused error) (err error) {
	p := sendPage{Key: rand.Text()}
	var status int
	if status, p.Faults, err = faultsOf(refused); err != nil {
		return err
	}
	p.Faults = p.Faults.at("to", "from", "text")
	if p.AccountOverview, err = get[customer.AccountOverview](v, v.accountRoute("/overview"), nil); err != nil {
		return err
	}
	return renderAs(v, status, "send", p)
}

func sendTest(v *visit) error {
	// A browser sends each line break as CRLF, which would count as two characters.
	text := strings.ReplaceAll(v.r.PostFormValue("text"), "\r\n", "\n")
	draft := request.Draft{From: v.Param("from"), To: request.Recipients{v.Param("to")}, Text: text}
	sent, err := askWith[sending.Sent](v.acting(), apiCall{
		method: http.MethodPost, target: address("/v1/messages", url.Values{"account": {v.r.PathValue("name")}}),
		header: http.Header{"Idempotency-Key": {v.Param("key")}}, body: must(json.Marshal(draft)),
	})
	if err != nil && !v.MayAct() {
		return err
	} else if err != nil {
		return showSendForm(v, err)
	}
	if len(sent.Messages) == 0 {
		return errors.New("the answer to a test message has no message")
	}
	return v.redirect("/messages/" + sent.Messages[0].ID)
}
