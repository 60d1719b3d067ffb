package broker

import (
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
)

// logger passes the server's warnings on, and keeps its fatal error in place of exiting.
type logger struct {
	log   *slog.Logger
	fatal atomic.Pointer[error]
	// unwritable is set once the server has given up writing, of which it tells only its log.
	unwritable atomic.Bool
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
	l.log.Error("NATS: " + text)
}

func (l *logger) Warnf(format string, v ...any) {
	// For the first see maxPayload. The second is about a configuration file, and there is none.
	if !strings.HasPrefix(format, "Maximum payloads over") && !strings.HasPrefix(format, "Plaintext passwords") {
		l.log.Warn("NATS: " + fmt.Sprintf(format, v...))
	}
}

func (*logger) Noticef(string, ...any) {}
func (*logger) Debugf(string, ...any)  {}
func (*logger) Tracef(string, ...any)  {}
