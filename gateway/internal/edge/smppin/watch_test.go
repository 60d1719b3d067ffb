package smppin

import (
	"errors"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// scripted ends each request at once with the next of its results.
type scripted []smpp.Result

func (s *scripted) Send(_ smpp.Body, done func(smpp.Result)) error {
	done((*s)[0])
	*s = (*s)[1:]
	return nil
}

func TestBindThatDoesNotAcknowledgeIsDropped(t *testing.T) {
	answer := []smpp.Result{{Outcome: smpp.Refused}}
	timeouts := func(n int) []smpp.Result {
		return slices.Repeat([]smpp.Result{{Outcome: smpp.InDoubt, Err: smpp.ErrTimeout}}, n)
	}
	for name, c := range map[string]struct {
		results []smpp.Result
		drops   int
	}{
		"one that never answers":        {timeouts(3), 1},
		"one that stops answering":      {slices.Concat(answer, timeouts(maxUnanswered+1)), 1},
		"one that misses some":          {slices.Concat(answer, timeouts(maxUnanswered-1), answer, timeouts(maxUnanswered-1)), 0},
		"one whose connection has gone": {[]smpp.Result{{Outcome: smpp.InDoubt, Err: smpp.ErrClosed}}, 0},
	} {
		drops := 0
		w := &watchedSender{sender: new(scripted(c.results)), drop: func() { drops++ }}
		var err error
		for range c.results {
			err = w.Send(new(smpp.DeliverSM), func(smpp.Result) {})
		}
		rig.Equal(t, "drops of "+name, drops, c.drops)
		rig.Equal(t, "whether it takes no more", errors.Is(err, smpp.ErrClosed), c.drops > 0)
	}
}
