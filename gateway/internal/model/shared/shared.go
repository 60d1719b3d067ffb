// Package shared has the changes that hold for the whole gateway, and so for every journal of a cluster.
package shared

import (
	"github.com/smsgw/smsgw/correlate/timeline"
)

// Change is an opt-out, or else a hold. Each says how things now stand, so
// applying a run of them again does no harm. They are stored as JSON.
type Change struct {
	Subject
	At timeline.Time `json:"at"`

	Handset string      `json:"handset,omitempty"`
	Out     bool        `json:"out,omitempty"`
	Message timeline.ID `json:"message,omitempty"` // that asked for it
	Reason  string      `json:"reason,omitempty"`

	Hold Hold `json:"hold,omitempty"`
}

// Hold is an operator's stop on sending.
type Hold string

// The holds.
const (
	NoHold Hold = ""
	// Paused sends nothing. A carrier's messages wait for it, or for another of its tier.
	Paused Hold = "paused"
	// Draining takes a carrier out of its routes, as if it were down, but lets it finish what it has begun.
	Draining Hold = "draining"
)

// A Subject is a carrier or an account.
type Subject struct {
	Carrier bool   `json:"carrier,omitempty"`
	Name    string `json:"name"`
}

// Account returns the subject for an account.
func Account(name string) Subject { return Subject{Name: name} }

// Carrier returns the subject for a carrier.
func Carrier(name string) Subject { return Subject{Carrier: true, Name: name} }

func (s Subject) String() string {
	if s.Carrier {
		return "carrier " + s.Name
	}
	return "account " + s.Name
}
