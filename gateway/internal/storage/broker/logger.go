package broker

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// logger passes the server's warnings on, and keeps its fatal error in place of exiting.
type logger struct {
	log   *slog.Logger
	fatal atomic.Pointer[error]
	// unwritable is set once the server has given up writing, of which it tells only its log.
	unwritable atomic.Bool

	mu     sync.Mutex
	limits map[string]*rate.Limiter // by format
}

// maxFormats bounds the limits, since NATS builds some formats at run time.
const maxFormats = 1000

// admit thins out a line that repeats, such as that of a peer which is refused twice a second.
func (l *logger) admit(format string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.limits == nil || len(l.limits) >= maxFormats {
		l.limits = make(map[string]*rate.Limiter)
	}
	if l.limits[format] == nil {
		l.limits[format] = rate.NewLimiter(rate.Every(5*time.Second), 20)
	}
	return l.limits[format].Allow()
}

func (l *logger) failure() error {
	if err := l.fatal.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *logger) Fatalf(format string, v ...any) {
	l.fatal.CompareAndSwap(nil, new(fmt.Errorf(format, v...)))
	l.Errorf(format, v...)
}

func (l *logger) Errorf(format string, v ...any) {
	text := fmt.Sprintf(format, v...)
	if strings.Contains(strings.ToLower(text), "critical write error") || strings.Contains(text, "resources, will be DISABLED") {
		l.unwritable.Store(true)
	}
	if strings.Contains(text, "Authorization Violation") {
		text += "; every node needs the same secret in [cluster]"
	}
	if l.admit(format) {
		l.log.Error("NATS: " + text)
	}
}

func (l *logger) Warnf(format string, v ...any) {
	// For the first see maxPayload. The second is about a configuration file, and there is none.
	if !strings.HasPrefix(format, "Maximum payloads over") && !strings.HasPrefix(format, "Plaintext passwords") && l.admit(format) {
		l.log.Warn("NATS: " + fmt.Sprintf(format, v...))
	}
}

func (*logger) Noticef(string, ...any) {}
func (*logger) Debugf(string, ...any)  {}
func (*logger) Tracef(string, ...any)  {}
