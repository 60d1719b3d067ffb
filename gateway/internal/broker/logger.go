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

func (l *logger) Errorf(format string, v ...any) { l.log.Error("NATS: " + fmt.Sprintf(format, v...)) }

func (l *logger) Warnf(format string, v ...any) {
	if !strings.HasPrefix(format, "Maximum payloads over") { // see maxPayload
		l.log.Warn("NATS: " + fmt.Sprintf(format, v...))
	}
}

func (*logger) Noticef(string, ...any) {}
func (*logger) Debugf(string, ...any)  {}
func (*logger) Tracef(string, ...any)  {}
