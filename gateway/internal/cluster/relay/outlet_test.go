package relay

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// A session keeps what it is given, and answers when it is told to.
type session struct {
	texts   []string
	pending []func(smpp.Result)
}

func (s *session) Send(body smpp.Body, done func(smpp.Result)) error {
	m, _ := body.(*smpp.SubmitSM)
	s.texts, s.pending = append(s.texts, string(m.ShortMessage)), append(s.pending, done)
	return nil
}

func (s *session) answerAll() string {
	for len(s.pending) > 0 { // an answer lets the next one in
		done := s.pending[0]
		s.pending = s.pending[1:]
		done(smpp.Result{Outcome: smpp.Accepted})
	}
	return strings.Join(s.texts, " ")
}

func part(p *port, rank int, text string) job {
	return job{p, 1, &send{Rank: rank, Submit: &smpp.SubmitSM{ShortMessage: []byte(text)}}}
}

func TestJournalsShareOneWindowByRank(t *testing.T) {
	s, a, b := new(session), &port{line: newLine()}, &port{line: newLine()}
	o := &outlet{sender: s, window: 1, leased: func() bool { return true }}
	for _, j := range []job{part(a, 0, "first"), part(a, 0, "plain"), part(b, 0, "later"), part(b, 1, "targeted"), part(a, 2, "urgent")} {
		o.enqueue(j)
	}
	rig.Equal(t, "what is in flight", len(s.pending), 1)
	rig.Equal(t, "the order", s.answerAll(), "first urgent targeted plain later")
}

func TestNothingStaleLeavesAnOutlet(t *testing.T) {
	s, moved, stays, leased := new(session), &port{line: newLine()}, &port{line: newLine()}, true
	o := &outlet{sender: s, window: 1, leased: func() bool { return leased }}
	for _, j := range []job{part(stays, 0, "first"), part(moved, 0, "stale"), part(stays, 0, "second")} {
		o.enqueue(j)
	}
	moved.line.close()
	rig.Equal(t, "what left", s.answerAll(), "first second")

	leased = false
	o.enqueue(part(stays, 0, "unleased"))
	answers := stays.line.take(nil)
	rig.Equal(t, "what left", len(s.texts), 2)
	rig.Equal(t, "its outcome", answers[2].Result.unpack().Outcome, smpp.NotSent)
}
