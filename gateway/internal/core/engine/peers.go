package engine

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// Peers is the rest of a cluster. Its methods are called with the lock held, so they neither block nor call done themselves.
type Peers interface {
	// Knows reports whether a node of that name belongs to the cluster, alive or not.
	Knows(node string) bool
	// Seek gives a parked receipt to the journal with the best claim, if that is another.
	Seek(carrier string, pdu *smpp.DeliverSM, done func(Claim))
	// Spread has every journal apply the decrees.
	Spread(decrees []Decree, done func(error))
}

// Remote is a [Sender] in a cluster, where several journals share each bind.
type Remote interface {
	// SendRanked is Send. While the bind's window is full, a higher rank waits ahead of a lower.
	SendRanked(body smpp.Body, rank int, done func(smpp.Result)) error
	// Node returns the node that holds the bind, and Far whether that is another than this.
	Node() string
	Far() bool
	// Busy reports whether that node's own messages fill the bind.
	Busy() bool
}

// Ranks is how many there are: each priority, with a target and without.
const Ranks = 2 * timeline.ProbePriority

func rankOf(m *timeline.Message) int { return 2*int(m.Priority) + min(len(m.Node), 1) }

func (l *Link) send(pdu smpp.Body, rank int, done func(smpp.Result)) error {
	if l.remote != nil {
		return l.remote.SendRanked(pdu, rank, done)
	}
	return l.sender.Send(pdu, done)
}

func (l *Link) far() bool { return l.remote != nil && l.remote.Far() }

func (l *Link) before(other *Link) bool {
	if l.far() != other.far() {
		return other.far()
	}
	return len(l.flights) < len(other.flights)
}

func (c *carrier) hasNear() bool {
	return slices.ContainsFunc(c.links, func(l *Link) bool { return !l.down && !l.far() })
}
