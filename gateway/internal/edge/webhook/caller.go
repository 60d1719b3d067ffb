// Package webhook is the edge that calls applications over HTTP.
//
// A URL that an operator set is trusted. One that the account gave is held to its
// callback_allow at the moment of connecting, after the name has been
// resolved, so DNS cannot lead it elsewhere. No redirect is followed and no proxy used.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"syscall"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
)

// maxAnswer is as much of an answer as is read.
const maxAnswer = 256 << 10

var errForbidden = errors.New("the address is not in the account's callback_allow")

// Caller makes calls. The zero value is ready, and safe for concurrent use.
type Caller struct {
	mu      sync.Mutex
	clients map[clientKey]*client
}

type clientKey struct {
	account string
	trusted bool
}

// A client's connections are its own, so none that one account may make serves another.
type client struct {
	http.Client
	account *config.Account
}

// A notice is what a call tells, with its message as it stood then, so that each try says the same.
type notice struct {
	timeline.Notice
	index   int
	account *config.Account
	message *timeline.Message
	cause   timeline.Event // the event that it follows from

	hiddenCarrier string // under hide_carriers, only for choosing a service
}

// trusted reports whether an operator chose the URL that the notice goes to.
func (n *notice) trusted() bool {
	hook := n.message.Hook
	return hook.URL == "" && (hook.Style != timeline.Webhook || !n.account.WebhookRestricted)
}

// A style makes the request for a notice, and judges the answer. Without a request, it judges at once.
type style struct {
	request func(context.Context, *notice) (*http.Request, error)
	judge   func(n *notice, status int, header http.Header, body []byte) link.CallResult
}

func styleOf(n *notice) (style, error) {
	switch h := n.message.Hook; h.Style {
	case timeline.Webhook:
		return style{webhookRequest, judgeWebhook}, nil
	case timeline.KannelHook:
		return style{dlrRequest, judgeKannel}, nil
	case timeline.JasminHook:
		return style{jasminReceiptRequest, judgeJasmin}, nil
	case timeline.ServiceHook:
		return serviceStyle(n)
	case timeline.TwilioHook:
		return twilioStyle(n)
	default:
		return style{}, fmt.Errorf("this version cannot make calls of style %d", h.Style)
	}
}

// Call tells one notice. It returns within the account's webhook_timeout.
func (c *Caller) Call(ctx context.Context, call link.Call) link.CallResult {
	ctx, cancel := context.WithTimeout(ctx, call.Account.Config.WebhookTimeout.Duration)
	defer cancel()
	n, err := recall(call)
	if err != nil {
		return link.CallResult{Reason: err.Error()}
	}
	s, err := styleOf(n)
	if err != nil {
		return link.CallResult{Reason: err.Error()}
	} else if s.request == nil {
		return s.judge(n, 0, nil, nil)
	}
	request, err := s.request(ctx, n)
	if err != nil {
		return link.CallResult{Reason: explain(err)}
	}
	request.Header.Set("User-Agent", "smsgw")
	response, err := c.client(call.Account.Config, n.trusted()).Do(request)
	if err != nil {
		return link.CallResult{Unreachable: true, Reason: explain(err)}
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return link.CallResult{Unreachable: true, Reason: explain(err)}
	}
	result := s.judge(n, response.StatusCode, response.Header, body)
	if result.Reason == "" {
		result.Reason = fmt.Sprintf("the endpoint answered %d", response.StatusCode)
	}
	result.RetryAfter = RetryAfter(response.Header, time.Now())
	result.Unreachable = response.StatusCode == http.StatusTooManyRequests || (response.StatusCode >= http.StatusBadGateway && response.StatusCode <= http.StatusGatewayTimeout)
	return result
}

// recall folds a message's log up to the event at which the notice was owed.
func recall(call link.Call) (*notice, error) {
	m := &timeline.Message{ID: call.Message}
	for e, err := range timeline.Events(m.ID, call.Log) {
		if err == nil {
			_, err = m.Apply(e)
		}
		if err != nil {
			return nil, err
		}
		if len(m.Notices) > call.Notice && m.Hook != nil {
			n := &notice{Notice: m.Notices[call.Notice], index: call.Notice, account: call.Account.Config, message: m, cause: *e}
			if n.account.HideCarriers {
				n.hideCarriers()
			}
			return n, nil
		}
	}
	return nil, errors.New("the message owes no such call")
}

// explain leaves the URL out.
func explain(err error) string {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	switch {
	case errors.Is(err, errForbidden):
		return errForbidden.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return "the endpoint did not answer within webhook_timeout"
	default:
		return fmt.Sprintf("%.200s", err)
	}
}

func (c *Caller) client(a *config.Account, trusted bool) *client {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := clientKey{a.Name, trusted}
	if old := c.clients[key]; old != nil && old.account == a {
		return old
	} else if old != nil { // the configuration was reloaded
		old.CloseIdleConnections()
	} else if c.clients == nil {
		c.clients = make(map[clientKey]*client)
	}
	dial := func(ctx context.Context, network, target string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(target)
		dialer := net.Dialer{Timeout: a.WebhookTimeout.Duration, Control: func(_, resolved string, _ syscall.RawConn) error {
			if address, err := netip.ParseAddrPort(resolved); !trusted && (err != nil || !a.MayCall(host, address.Addr())) {
				return errForbidden
			}
			return nil
		}}
		return dialer.DialContext(ctx, network, target)
	}
	c.clients[key] = &client{account: a, Client: http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dial, ForceAttemptHTTP2: true, TLSHandshakeTimeout: a.WebhookTimeout.Duration, MaxResponseHeaderBytes: 64 << 10,
			MaxIdleConns: 256, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
		},
	}}
	return c.clients[key]
}
