package httpsim

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gammazero/deque"

	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
)

const (
	maxWaiting = 1_000_000 // callbacks; past it, messages are throttled
	maxBatch   = 100       // reports in one of Infobip's callbacks
	senders    = 256       // callbacks under way at once

	firstRetry  = 250 * time.Millisecond
	lastRetry   = 2 * time.Second
	giveUpAfter = 10 * time.Minute

	formType = "application/x-www-form-urlencoded"
	jsonType = "application/json"
)

// A callback is a request to the gateway. It is a GET if it has no content type.
type callback struct {
	url, contentType, body string
	signature              string // Twilio's
	// isReport says that the body is one of Infobip's results, which goes in a list with others.
	isReport bool
	// acknowledges says which answers end it. Nil stands for any 2xx.
	acknowledges func(status int) bool

	retry  time.Duration
	giveUp time.Time
}

// An outbox sends callbacks when they are due, and again until they are acknowledged.
type outbox struct {
	transport             *http.Transport
	ctx                   context.Context
	cancel                context.CancelFunc
	running               sync.WaitGroup
	waiting, acknowledged atomic.Int64

	mu      sync.Mutex
	due     deque.Deque[callback]
	senders int
}

func newOutbox() *outbox {
	o := &outbox{transport: &http.Transport{MaxIdleConnsPerHost: senders, IdleConnTimeout: time.Minute, ResponseHeaderTimeout: 15 * time.Second}}
	o.ctx, o.cancel = context.WithCancel(context.Background())
	return o
}

func (o *outbox) close() {
	o.mu.Lock()
	o.cancel()
	o.mu.Unlock()
	o.running.Wait()
	o.transport.CloseIdleConnections()
}

// add sends a callback after a delay.
func (o *outbox) add(c callback, delay time.Duration) {
	o.waiting.Add(1)
	if delay == 0 {
		o.enqueue(c)
		return
	}
	time.AfterFunc(delay, func() { o.enqueue(c) })
}

// sendNow returns when a callback has been tried once.
func (o *outbox) sendNow(c callback) {
	o.waiting.Add(1)
	o.send([]callback{c})
}

func (o *outbox) enqueue(c callback) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ctx.Err() != nil {
		return
	}
	o.due.PushBack(c)
	if o.senders < senders {
		o.senders++
		o.running.Go(func() {
			for batch := o.take(); batch != nil; batch = o.take() {
				o.send(batch)
			}
		})
	}
}

// take returns what goes in the next request. If nothing is due, the sender that called it must end.
func (o *outbox) take() []callback {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.due.Len() == 0 || o.ctx.Err() != nil {
		o.senders--
		return nil
	}
	first := o.due.PopFront()
	batch := []callback{first}
	for first.isReport && len(batch) < maxBatch && o.due.Len() > 0 && o.due.Front().isReport && o.due.Front().url == first.url {
		batch = append(batch, o.due.PopFront())
	}
	return batch
}

func (o *outbox) send(batch []callback) {
	if o.call(merge(batch)) {
		o.acknowledged.Add(int64(len(batch)))
		o.waiting.Add(-int64(len(batch)))
		return
	}
	for _, c := range batch {
		if c.giveUp.IsZero() {
			c.giveUp = time.Now().Add(giveUpAfter)
		} else if time.Now().After(c.giveUp) {
			o.waiting.Add(-1)
			continue
		}
		c.retry = min(max(2*c.retry, firstRetry), lastRetry)
		time.AfterFunc(c.retry, func() { o.enqueue(c) })
	}
}

// merge returns the one request that carries a batch.
func merge(batch []callback) callback {
	merged := batch[0]
	if merged.isReport {
		results := make([]string, len(batch))
		for i, c := range batch {
			results[i] = c.body
		}
		merged.body = `{"results":[` + strings.Join(results, ",") + `]}`
	}
	return merged
}

// call makes a request, and reports whether it was acknowledged.
func (o *outbox) call(c callback) bool {
	method := http.MethodGet
	if c.contentType != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(o.ctx, method, c.url, strings.NewReader(c.body))
	if err != nil {
		return false
	}
	if c.contentType != "" {
		request.Header.Set("Content-Type", c.contentType)
	}
	if c.signature != "" {
		request.Header.Set(twilio.SignatureHeader, c.signature)
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := o.transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, maxRequest) // so that the connection can be used again
	if c.acknowledges != nil {
		return c.acknowledges(response.StatusCode)
	}
	return response.StatusCode/100 == 2
}
