package pdu

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// Sender is the part of a session that PDUs are written to.
type Sender interface {
	Send(smpp.Body, func(smpp.Result)) error
}

// SharedSender is a [Sender] in a cluster, where several journals share each bind.
type SharedSender interface {
	// SendRanked is Send. While the bind's window is full, a higher rank waits ahead of a lower.
	SendRanked(body smpp.Body, rank int, done func(smpp.Result)) error
	Location() link.Location
}

// Ranks is how many there are: each priority, with a target node and without.
const Ranks = 2 * timeline.ProbePriority

// Rank returns that of a message's parts.
func Rank(m *timeline.Message) int { return 2*int(m.Priority) + min(len(m.Node), 1) }
