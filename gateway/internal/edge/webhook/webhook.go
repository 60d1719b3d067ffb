package webhook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
)

// payload is the body of a webhook; docs/webhooks.md describes it.
type payload[Data incident | message | group | optOut | lowBalance] struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

type common struct {
	ID            string `json:"id"`
	Account       string `json:"account"`
	Reference     string `json:"reference,omitempty"`
	EscalatedFrom string `json:"escalated_from,omitempty"`
}

type message struct {
	common
	From    string `json:"from"`
	To      string `json:"to"`
	Carrier string `json:"carrier,omitempty"`
	Group   string `json:"group,omitempty"`
	State   string `json:"state,omitempty"`
	Error   string `json:"error,omitempty"`
	Parts   int    `json:"parts,omitempty"`
	Text    string `json:"text,omitempty"`
	Data    string `json:"data,omitempty"`
	ReplyTo string `json:"reply_to,omitempty"`

	MissingParts []int `json:"missing_parts,omitempty"`
}

type group struct {
	common
	Outcome   string   `json:"outcome"`
	Asked     int      `json:"asked"`
	Answers   []answer `json:"answers"`
	FollowUps []string `json:"follow_ups"`
	TakenBy   string   `json:"taken_by,omitempty"`
}

type optOut struct {
	common
	From    string `json:"from"`
	To      string `json:"to"`
	Reason  string `json:"reason"`
	ReplyTo string `json:"reply_to,omitempty"`
}

type lowBalance struct {
	common
	Balance    string `json:"balance"`
	LowBalance string `json:"low_balance"`
	Currency   string `json:"currency,omitempty"`
}

type answer struct {
	To     string    `json:"to"`
	Answer string    `json:"answer"`
	At     time.Time `json:"at"`
	Reply  string    `json:"reply,omitempty"`
}

func (n *notice) body() ([]byte, error) {
	m := n.message
	head := common{m.ID.String(), m.Account, m.ClientReference, m.EscalatedFrom.OrNone()}
	data := message{common: head, From: m.From.String(), To: m.To.String(), Carrier: m.Carrier()}
	switch n.Kind {
	case timeline.OutcomeNotice:
		g := group{head, m.Tally.Outcome.String(), len(m.Tally.Answers), []answer{}, []string{}, m.Tally.Taker()}
		g.ID = m.Group.String()
		for _, a := range m.Tally.Answers {
			if a.Verdict != timeline.Silent {
				g.Answers = append(g.Answers, answer{a.Handset, a.Verdict.String(), a.At.UTC(), a.Reply.OrNone()})
			}
		}
		for _, id := range m.Tally.FollowUps {
			g.FollowUps = append(g.FollowUps, id.String())
		}
		return json.Marshal(payload[group]{"group.concluded", n.At.UTC(), g})
	case timeline.OptOutNotice:
		o := optOut{common: head, From: data.From, To: data.To, Reason: m.Origin.Reason, ReplyTo: m.ReplyTo.OrNone()}
		o.ID = m.Origin.Other.String()
		kind := "handset.opted_in"
		if n.State == timeline.OptedOut {
			kind = "handset.opted_out"
		}
		return json.Marshal(payload[optOut]{kind, n.At.UTC(), o})
	case timeline.PumpingNotice:
		return n.pumpingBody(head)
	case timeline.LowBalanceNotice:
		b := lowBalance{common: head, Balance: timeline.Decimal(m.Origin.Amount), LowBalance: n.account.LowBalance.String(), Currency: m.Origin.Name}
		return json.Marshal(payload[lowBalance]{"account.low_balance", n.At.UTC(), b})
	case timeline.InboundNotice:
		words, binary := m.Text(content.Decode)
		data.Text = words
		data.Data = hex.EncodeToString(binary)
		data.ReplyTo = m.ReplyTo.OrNone()
		data.MissingParts = m.MissingSegments()
		return json.Marshal(payload[message]{"message.received", n.At.UTC(), data})
	default:
		data.Group = cmp.Or(m.Group, m.ID).String()
		data.State = n.State.String()
		data.Error = timeline.Readable(n.Error)
		data.Parts = m.Units
		return json.Marshal(payload[message]{"message.status", n.At.UTC(), data})
	}
}

func webhookRequest(ctx context.Context, n *notice) (*http.Request, error) {
	target := cmp.Or(n.message.Hook.URL, string(n.account.Webhook))
	if target == "" || n.account.WebhookSecret == "" {
		return nil, errors.New("the account no longer has a webhook and a webhook_secret")
	}
	body, err := n.body()
	if err != nil {
		return nil, err
	}
	// The id is the same on every try, so that the application can tell a repeat.
	id := fmt.Sprintf("msg_%v_%d", n.message.ID, n.index)
	now := time.Now()
	signature, err := sign(n.account, id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// sign returns a signature for each of the account's secrets. A receiver needs only one of them to hold.
func sign(a *config.Account, id string, now time.Time, body []byte) (string, error) {
	var signatures []string
	for _, secret := range [...]config.Secret{a.WebhookSecret, a.WebhookPreviousSecret} {
		if secret == "" {
			continue
		}
		signer, err := standardwebhooks.NewWebhook(string(secret))
		if err != nil {
			return "", err
		}
		signature, err := signer.Sign(id, now, body)
		if err != nil {
			return "", err
		}
		signatures = append(signatures, signature)
	}
	return strings.Join(signatures, " "), nil
}

func judgeWebhook(_ *notice, status int, _ http.Header, _ []byte) link.CallResult {
	return link.CallResult{Taken: status >= http.StatusOK && status < http.StatusMultipleChoices, Gone: status == http.StatusGone}
}
