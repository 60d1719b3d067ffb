package objects

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

// maxObjects bounds those of each kind that are stored at once.
var maxObjects = map[config.Kind]int{config.AccountKind: 100_000, config.CarrierKind: 1_000, config.RouteKind: 5_000, config.OperatorKind: 1_000}

// Why a change is refused, beside [*InvalidError] and [ConflictError].
var (
	ErrNotFound   = errors.New("there is no such object")
	ErrNoRevision = errors.New("there is no such revision, or it is no longer kept")
	ErrStale      = errors.New("has changed since it was read; read it again, and repeat your change")
	ErrExists     = errors.New("exists already")
)

// InvalidError says what is wrong with a change. Each fault has the key to correct.
type InvalidError struct{ Faults []config.Fault }

func (e *InvalidError) Error() string { return e.Faults[0].String() }

// ConflictError refuses a change that cannot be made as things stand.
type ConflictError string

func (e ConflictError) Error() string { return string(e) }

// MayChange checks all of a change but its keys.
func (s *Set) MayChange(c Change) error {
	o := s.stored[c.ID]
	live := s.live(c.ID)
	handsOver := c.Remove && c.ToFile && o != nil && !o.ToFile && c.Kind == config.AccountKind
	switch {
	case live == nil && !handsOver && slices.Contains(s.fileNames(c.Kind), c.Name):
		return ConflictError(fmt.Sprintf("%v is in the configuration file, so it is read-only here; edit the file and reload", c.ID))
	case live == nil && !handsOver && (c.Remove || c.Patch || (c.Restore != 0 && o == nil)):
		return ErrNotFound
	case c.IfMatch != "" && (live == nil || !matches(c.IfMatch, live.tag())):
		return ErrStale
	case c.IfNoneMatch != "" && live != nil && matches(c.IfNoneMatch, live.tag()):
		return ErrExists
	case live == nil && !c.Remove:
		return s.mayCreate(c)
	}
	return nil
}

func (s *Set) mayCreate(c Change) error {
	for _, kind := range rivals(c.Kind) {
		if s.live(ID{Kind: kind, Name: c.Name}) != nil || slices.Contains(s.fileNames(kind), c.Name) {
			return ConflictError(fmt.Sprintf("an %s has the name %q, and both log in by their name; choose another", kind, c.Name))
		}
	}
	if c.Kind == config.AccountKind && (c.HasPast || s.stored[c.ID] != nil) && c.Restore == 0 && !c.ReuseName {
		return ConflictError(fmt.Sprintf("another account has had the name %q, and its history, opt-outs and credit still go by it; "+
			"choose another name or, if this is the same customer, say so with reuse_name", c.Name))
	}
	count := 0
	for id, o := range s.stored {
		if id.Kind == c.Kind && !o.Removed {
			count++
		}
	}
	if count >= maxObjects[c.Kind] {
		return ConflictError(fmt.Sprintf("at most %d %ss can be made at run time; remove one first", maxObjects[c.Kind], c.Kind))
	}
	return nil
}

// matches reports whether an If-Match or If-None-Match header names an entity tag.
func matches(header, tag string) bool {
	for listed := range strings.SplitSeq(header, ",") {
		listed = strings.TrimPrefix(strings.TrimSpace(listed), "W/") // a proxy that compresses answers adds it
		if listed == "*" || strings.Trim(listed, `"`) == strings.Trim(tag, `"`) {
			return true
		}
	}
	return false
}

func invalid(id ID, faults []config.Fault) error {
	if len(faults) == 0 {
		return nil
	}
	for i := range faults {
		faults[i].Kind = id.Kind
		faults[i].Name = id.Name
	}
	return &InvalidError{Faults: faults[:min(len(faults), maxReported)]}
}

// faultsOf returns why a stored object is not in force.
func (s *Set) faultsOf(id ID) []config.Fault {
	return slices.DeleteFunc(slices.Clone(s.Faults), func(f config.Fault) bool { return f.Kind != id.Kind || f.Name != id.Name })
}

// refuse turns the faults that a change would cause into an error. The object's own come alone, since the others follow from them.
func refuse(c Change, faults []config.Fault) error {
	var own, others []config.Fault
	for _, f := range faults {
		if f.Kind != c.Kind || f.Name != c.Name {
			others = append(others, f)
		} else if !slices.Contains(own, f) {
			own = append(own, f)
		}
	}
	switch {
	case own != nil || others == nil:
		return invalid(c.ID, own)
	case c.Remove:
		return ConflictError(fmt.Sprintf("%v is needed by %s; change that first", c.ID, nameOwners(others)))
	}
	for i, f := range others {
		others[i].Text = "with this change, " + f.String()
	}
	return invalid(c.ID, others)
}

// nameOwners lists the first few objects that have the faults.
func nameOwners(faults []config.Fault) string {
	const few = 5
	var owners []string
	for _, f := range faults {
		if f.Kind == "" {
			owners = append(owners, f.Text)
		} else {
			owners = append(owners, ID{Kind: f.Kind, Name: f.Name}.String())
		}
	}
	owners = slices.Compact(owners)
	if len(owners) > few {
		owners = append(owners[:few], strconv.Itoa(len(owners)-few)+" more")
	}
	return strings.Join(owners, ", ")
}
