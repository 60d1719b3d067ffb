package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilioin"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
)

func twilioStyle(n *notice) (style, error) {
	switch {
	case n.account.TwilioToken() == "":
		return style{}, errors.New("the account no longer has [account.twilio] and a token to sign with")
	case n.Kind == timeline.InboundNotice:
		return style{twilioInboundRequest, judgeTwiML}, nil
	case n.State == timeline.Unknown:
		return style{nil, func(*notice, int, http.Header, []byte) link.CallResult {
			return link.CallResult{Taken: true, Reason: "no call is made, since Twilio's status stays sent when the outcome is unknown"}
		}}, nil
	default:
		return style{twilioStatusRequest, judgeWebhook}, nil
	}
}

func twilioStatusRequest(ctx context.Context, n *notice) (*http.Request, error) {
	target := cmp.Or(n.message.Hook.URL, string(n.account.Twilio.StatusURL))
	if target == "" {
		return nil, errors.New("the account no longer has a status_url")
	}
	return twilioRequest(ctx, n, http.MethodPost, target, twilioin.StatusForm(n.account.Twilio, n.message, &n.Notice))
}

func twilioInboundRequest(ctx context.Context, n *notice) (*http.Request, error) {
	t := n.account.Twilio
	if t.InboundURL == "" {
		return nil, errors.New("the account no longer has an inbound_url")
	}
	form := twilioin.InboundForm(t, n.message)
	if missing := missingParts(n.message); missing != "" {
		form.Set("MissingParts", missing)
	}
	return twilioRequest(ctx, n, strings.ToUpper(t.InboundMethod), string(t.InboundURL), form)
}

func twilioRequest(ctx context.Context, n *notice, method, target string, form url.Values) (*http.Request, error) {
	if method == http.MethodGet {
		target = twilio.WithQuery(target, form)
		form = nil
	}
	request, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	request.Header.Set(twilio.SignatureHeader, twilio.Sign(string(n.account.TwilioToken()), target, form))
	// It is the same on every try, so that the application can tell a repeat.
	request.Header.Set("I-Twilio-Idempotency-Token", fmt.Sprintf("%v-%d", n.message.ID, n.index))
	return request, nil
}

// judgeTwiML counts the message as taken even if a reply cannot be sent, because the application has acted on it.
func judgeTwiML(n *notice, status int, header http.Header, body []byte) link.CallResult {
	result := judgeWebhook(n, status, header, body)
	if !result.Taken {
		return result
	}
	err := errors.New("its body is over 256 KiB")
	if len(body) < maxAnswer {
		result.Replies, err = twilioin.Replies(n.account, n.message, header.Get("Content-Type"), body)
	}
	if err != nil {
		result.Reason = "the application took it, but a reply was not sent: " + err.Error()
	}
	return result
}
