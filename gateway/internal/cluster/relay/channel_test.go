package relay

import (
	"net"
	"testing"
	"testing/synctest"

	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestFinishingChannelStillDeliversTheAnswersThatItOwes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, journal := newChannel(), newChannel()
		serverEnd, journalEnd := net.Pipe()
		offers, answers := make(chan message, 1), make(chan message, 1)
		go func() {
			server.runOver(serverEnd, func(message) {})
			server.failCalls()
		}()
		go journal.runOver(journalEnd, func(m message) { offers <- m })

		server.send(message{Offer: new(offer)}, func(m message) { answers <- m })
		call := (<-offers).Call
		journal.finish()
		synctest.Wait()
		journal.send(message{Reply: call, Claim: &link.Claim{Taken: true}}, nil)
		rig.Equal(t, "the answer", (<-answers).Claim, &link.Claim{Taken: true})
		synctest.Wait()
		rig.Equal(t, "whether the channel is still open", server.isOpen(), false)
	})
}
