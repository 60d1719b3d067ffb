// Package link is where the core meets carriers and applications, in terms that belong to no protocol.
//
// The core hands a [Link] a part and gets back a [Result]. It hands a [Receiver] a notice in the same way.
// What a carrier has to say reaches it as a [Delivery]. An SMPP bind is one kind of link, a supplier over HTTP is
// a second, and either of them on another node is a third.
package link

import (
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// ErrNotWhole says that a message cannot be planned until the rest of its segments have come.
var ErrNotWhole = errors.New("its parts must be converted together for this carrier")

// ErrCannotCarry says that a link has no way to send a message's content, although another carrier's may.
var ErrCannotCarry = errors.New("the carrier cannot carry it")

// A Link takes parts to a carrier. Its methods are called in a transaction, so they must neither block nor keep the message.
type Link interface {
	// Plan returns how many parts a message takes on this link, and in which style. An error is the message's, or wraps [ErrCannotCarry].
	// If mayRecut is set, the sender's segments may be joined and cut anew, and the error may be [ErrNotWhole].
	Plan(m *timeline.Message, c *settings.Carrier, mayRecut bool) (timeline.Plan, error)
	// Prepare makes a part ready to be sent. An error is the message's.
	Prepare(Part) (Outgoing, error)
	// Location says where the link is held.
	Location() Location
}

// Part is one part of a message's current attempt. In an attempt that goes whole, the first stands for all.
type Part struct {
	Message *timeline.Message
	Index   int
	Carrier *settings.Carrier
	TLVs    []settings.TLV // that its route adds
	Now     time.Time
}

// Outgoing is a part or a notice that is ready to be sent.
type Outgoing interface {
	// Send is called once the core's decision is on the disk. It must not block, and must call done exactly once.
	Send(done func(Result))
}

// A Receiver takes notices to an application. Its methods are called as those of a [Link] are.
type Receiver interface {
	// Prepare makes a notice ready to be sent, and returns how much of the account's window it takes.
	Prepare(*timeline.Message, *timeline.Notice, *settings.Account) (notice Outgoing, size int)
	Location() Location
}

// Location says where a link is held. On a single gateway it is the zero value.
type Location struct {
	Node string
	Far  bool // that is another node than this one
	Busy bool // that node's own messages fill the link
}

// Outcome is how a part or a notice ended.
type Outcome byte

// The outcomes.
const (
	InDoubt  Outcome = iota // written and unanswered, so sending it again may duplicate it
	NotSent                 // never written, so it is safe to send again, unless the cause is the message
	Refused                 // the peer said no
	Accepted                // the peer took it
)

// Cause is what a failure is about.
type Cause byte

// The causes.
const (
	AboutLink    Cause = iota // others would fare no better
	AboutMessage              // others are not affected
	AboutRate                 // we send too fast
	AboutAccount              // the carrier takes nothing until somebody mends our credentials or our funds
)

// Result is the end of an [Outgoing].
type Result struct {
	Outcome   Outcome
	CarrierID string // of an accepted part
	// PartIDs are those that the carrier gave a text that went whole: one for all, or one for each part.
	// A refusal has them if it took some parts first, and is then not Temporary.
	PartIDs []string

	About      Cause
	Temporary  bool          // a refusal may be tried again
	LinkLost   bool          // nothing more can be sent on this link
	TryAnother bool          // the refusal is this carrier's own, as for a country that it does not serve for us
	RetryAfter time.Duration // for which the carrier asked to be sent nothing

	Status uint32 // the peer's own, for the timeline and for a route's failover_on; zero if it gave none
	Error  string // the code that the application gets for a refused part
	Reason string // for the timeline
}
