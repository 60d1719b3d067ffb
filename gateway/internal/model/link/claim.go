package link

import (
	"cmp"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// In a cluster, a delivery is offered to the journals. Each grades its claim as it would choose
// among its own messages, so the best claim is the message that a single gateway would have picked.

// Grade is how good a journal's claim to a delivery is. Nodes exchange these values, so they never change.
type Grade byte

// The grades of a receipt, and then those of a handset's message.
const (
	NoClaim    Grade = iota
	Doubtful         // a part fits, but is closed or has an unusual id
	Overtaking       // it may be about a part whose response has not come
	Likely
	Certain

	LastWrote // the journal has a message to the handset from this number
	Asked     // one that awaits an answer
	Answers   // one that this text answers
	QuotesCode
	Continues // it has the other parts

	// ClaimOnly is above any grade, so with it a journal only states its claim.
	ClaimOnly Grade = 255
)

// Terms say when a journal is to take a delivery.
type Terms struct {
	AtLeast Grade // a handset's message is taken only with NoClaim
	Table   bool  // look a receipt up in the correlation bucket too
	Park    bool  // some journal could not be asked, so park a receipt unless its match is certain
}

// Claim is a journal's answer to an offer. Unless it is taken, the carrier must deliver it again later.
type Claim struct {
	Taken     bool // it is on the disk
	Unable    bool // the journal cannot say, or cannot write
	Grade     Grade
	Message   timeline.ID // that the claim is about
	Elsewhere uint16      // another journal that the correlation bucket names
}

// Compare orders claims, the best last. Among equals the newest message wins.
func (c Claim) Compare(d Claim) int {
	return cmp.Or(cmp.Compare(c.Grade, d.Grade), cmp.Compare(c.Message, d.Message))
}
