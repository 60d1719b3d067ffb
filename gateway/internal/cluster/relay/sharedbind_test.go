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

func part(client *clientConn, rank int, text string) job {
	return job{client, 1, &sendRequest{Rank: rank, Submit: &smpp.SubmitSM{ShortMessage: []byte(text)}}}
}

func TestJournalsShareOneWindowByRank(t *testing.T) {
	s, one, two := new(session), &clientConn{channel: newChannel()}, &clientConn{channel: newChannel()}
	b := &sharedBind{send: sendPDUs(s), window: 1, leased: func() bool { return true }}
	for _, j := range []job{part(one, 0, "first"), part(one, 0, "plain"), part(two, 0, "later"), part(two, 1, "targeted"), part(one, 2, "urgent")} {
		b.enqueue(j)
	}
	rig.Equal(t, "what is in flight", len(s.pending), 1)
	rig.Equal(t, "the order", s.answerAll(), "first urgent targeted plain later")
}

func TestNothingStaleLeavesASharedBind(t *testing.T) {
	s, moved, stays, leased := new(session), &clientConn{channel: newChannel()}, &clientConn{channel: newChannel()}, true
	b := &sharedBind{send: sendPDUs(s), window: 1, leased: func() bool { return leased }}
	for _, j := range []job{part(stays, 0, "first"), part(moved, 0, "stale"), part(stays, 0, "second")} {
		b.enqueue(j)
	}
	moved.channel.close()
	rig.Equal(t, "what left", s.answerAll(), "first second")

	leased = false
	b.enqueue(part(stays, 0, "unleased"))
	answers := stays.channel.take(nil)
	rig.Equal(t, "what left", len(s.texts), 2)
	rig.Equal(t, "its outcome", answers[2].Result.unpack().Outcome, smpp.NotSent)
}
