// Package shared has the changes that hold for the whole gateway, and so for every journal of a cluster.
//
// A change says how one thing now stands, and replaces the earlier ones with its [Key]. The log
// keeps only the last of each key, and may move it to its end. So a change must do no
// harm when it is applied again, and must not depend on the order of those with other keys.
//
// Whatever is not an opt-out or a hold is a [Document], so a new feature needs only a [Collection] of its own.
package shared

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Change is a document, an opt-out, or else a hold. It is stored as JSON.
type Change struct {
	Subject
	At timeline.Time `json:"at"`

	Handset string      `json:"handset,omitempty"`
	Out     bool        `json:"out,omitempty"`
	Message timeline.ID `json:"message,omitempty"` // that asked for it
	Reason  string      `json:"reason,omitempty"`

	Hold Hold   `json:"hold,omitempty"`
	By   string `json:"by,omitempty"` // the operator who set it

	Document *Document `json:"document,omitempty"`
}

// Kind is what a change is about.
type Kind string

// The kinds.
const (
	KindOptOut   Kind = "opt-out"
	KindHold     Kind = "hold"
	KindDocument Kind = "document"
)

// Key names the thing that a change sets.
type Key struct {
	Kind    Kind
	Subject Subject
	Item    string // within the subject
}

// Key returns what c sets.
func (c Change) Key() Key {
	if c.Document != nil {
		return Key{Kind: KindDocument, Item: c.Document.Path()}
	}
	if c.Handset != "" {
		return Key{Kind: KindOptOut, Subject: c.Subject, Item: c.Handset}
	}
	return Key{Kind: KindHold, Subject: c.Subject}
}

// Removes reports whether c leaves its key as if it had never been set.
func (c Change) Removes() bool {
	switch c.Key().Kind {
	case KindDocument:
		return c.Document.Removes()
	case KindOptOut:
		return !c.Out
	default:
		return c.Hold == NoHold
	}
}

// Latest returns the last change of each key, in their order.
func Latest(changes []Change) []Change {
	seen := make(map[Key]bool, len(changes))
	var latest []Change
	for _, c := range slices.Backward(changes) {
		if !seen[c.Key()] {
			seen[c.Key()] = true
			latest = append(latest, c)
		}
	}
	slices.Reverse(latest)
	return latest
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
