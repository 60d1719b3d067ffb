package objects

import (
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// Change creates, changes or removes one object.
type Change struct {
	ID
	// Keys are normalized, and their login passwords are hashed. They replace the object's, or with Patch are merged into them.
	Keys  config.Keys
	Patch bool
	// Overlap keeps the password that an account had as its previous_password.
	Overlap bool
	// Restore, unless it is zero, is the number of a revision whose keys are put back.
	Restore int
	// Remove removes the object. With ToFile, the file may then have an account of its name.
	Remove, ToFile bool
	// Position, unless it is zero, is where a route goes, from 1.
	Position int
	// HasPast is set if something is stored under the name, of an account that was in some file.
	// ReuseName says that a new account is the customer who had its name before.
	HasPast, ReuseName bool
	// IfMatch and IfNoneMatch are as in HTTP.
	IfMatch, IfNoneMatch string

	By string
	At time.Time

	signingKey string // of the password in Keys
}

// Outcome is what a change comes to.
type Outcome struct {
	// Documents are to be written together. There are none if nothing changes.
	Documents   []shared.Document
	After       *Set
	Created     bool
	Differences []config.Difference
	Warnings    []string
}

// Decide checks a change against the documents d, and has no effect.
func (s *Set) Decide(d *shared.Documents, c Change) (*Outcome, error) {
	before := s.With(s.File, d)
	if err := before.MayChange(c); err != nil {
		return nil, err
	}
	old, err := before.keysOf(c.ID)
	if err != nil && !c.Remove {
		return nil, err
	}
	keys, err := keysAfter(d, c, old)
	if err != nil {
		return nil, err
	}
	o := &Outcome{Created: before.live(c.ID) == nil && !c.Remove, Differences: old.Differences(c.Kind, keys)}
	if o.Created || c.Remove || len(o.Differences) > 0 {
		if o.Documents, err = before.revise(d, c, keys); err != nil {
			return nil, err
		}
	}
	if c.Kind == config.RouteKind {
		if err := before.placeRoute(o, c, keys); err != nil {
			return nil, err
		}
	}
	if o.Created || c.Remove {
		o.Documents = append(o.Documents, dependents(d, c)...)
	}

	after := d.With(o.Documents...)
	o.After = before.With(s.File, after)
	if err := refuse(c, slices.Concat(o.After.faultsOf(c.ID), o.After.faultsSince(before), documentFaults(o.After, after, c))); err != nil {
		return nil, err
	}
	o.Warnings = slices.DeleteFunc(slices.Clone(o.After.Warnings), func(warning string) bool {
		return slices.Contains(before.Warnings, warning) && !strings.HasPrefix(warning, c.String())
	})
	if o.After != s {
		s.proposed.Store(o.After)
	}
	return o, nil
}

// keysOf returns the keys of a stored object, with their secrets, or nil if there is none.
func (s *Set) keysOf(id ID) (config.Keys, error) {
	if o := s.live(id); o != nil {
		return o.Keys()
	}
	return nil, nil
}

// HashPasswords normalizes a change's keys, and hashes their login passwords. That is slow, so it comes before the change is decided on.
func (s *Set) HashPasswords(id ID, keys config.Keys) (config.Keys, error) {
	old, err := s.keysOf(id)
	if err != nil {
		return nil, err
	}
	keys, faults := keys.Normalize(id.Kind)
	if faults == nil {
		keys, faults = keys.HashPasswords(id.Kind, old)
	}
	return keys, invalid(id, faults)
}

func keysAfter(d *shared.Documents, c Change, old config.Keys) (keys config.Keys, err error) {
	var faults []config.Fault
	switch {
	case c.Remove:
		return nil, nil
	case c.Restore != 0:
		keys, err = restored(d, c, old)
	case c.Patch:
		keys, faults = old.Patched(c.Kind, c.Keys)
	default:
		keys, faults = old.Replaced(c.Kind, c.Keys)
	}
	if c.Restore == 0 {
		keys = withSigningKey(keys, old, c.signingKey)
	}
	if err == nil && faults == nil {
		if c.Overlap {
			keys = withOverlap(old, keys)
		}
		_, faults = config.NewObject(c.Kind, c.Name, keys) // most mistakes are found without a merge
	}
	if err != nil {
		return nil, err
	}
	return keys, invalid(c.ID, faults)
}
