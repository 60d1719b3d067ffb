// Package local is the embedded search back end. It lives in the gateway's
// Pebble store: a record for each message, and search keys that the store writes
// in the same batch, so the two never disagree.
//
// A search follows its most selective key, newest first, and checks the rest of
// the query against each record. It examines at most [MaxExamined] of them.
package local

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// The first byte of each key that this package owns. Every key ends in a message id.
const (
	RecordPrefix = 'm'
	TermPrefix   = 's'
)

// StatePrefix begins the search keys of states.
const StatePrefix = string(TermPrefix) + string(byState)

// The second byte of a search key.
const (
	byAccount   = 'a'
	byCarrierID = 'c'
	byError     = 'e'
	byFrom      = 'f'
	byGroup     = 'g'
	byHandle    = 'h'
	byReference = 'k'
	byReplyTo   = 'r'
	byState     = 's'
	byTo        = 't'
)

// RecordKey appends the key under which a message's log is stored.
func RecordKey(b []byte, id timeline.ID) []byte { return appendID(append(b, RecordPrefix), id) }

// ListOf returns what key shares with the other records, or with the other keys of its state. For any other key it returns nil.
//
// Deprecated: how keys are laid out in files is up to the store, which knows all of them.
func ListOf(key []byte) []byte {
	if key[0] == RecordPrefix || (key[0] == TermPrefix && key[1] == byState) {
		return key[:len(key)-8]
	}
	return nil
}

func appendID(b []byte, id timeline.ID) []byte { return binary.BigEndian.AppendUint64(b, uint64(id)) }

// termLength is that of a search key without its id.
const termLength = 10

// appendTerm hashes the value. That keeps keys short, and leaves no number in
// Pebble's own files once its messages are erased. Every reader checks the record.
func appendTerm(b []byte, field byte, value string) []byte {
	return binary.BigEndian.AppendUint64(append(b, TermPrefix, field), xxhash.Sum64String(value))
}

// Keys passes each search key of m to add, which must not keep it. scratch is reused for them.
func Keys(m *timeline.Message, scratch []byte, add func(key []byte)) {
	term := func(field byte, value string) {
		if value != "" {
			add(appendID(appendTerm(scratch[:0], field, value), m.ID))
		}
	}
	for handle := range m.Handles {
		term(byHandle, handle)
	}
	if !m.Direction.IsTraffic() {
		if m.State == timeline.OptedOut || m.State == timeline.Audited || m.State == timeline.InForce {
			term(byState, m.State.String())
		}
		return
	}
	term(byAccount, m.Account)
	term(byReference, m.ClientReference)
	term(byTo, m.To.Key())
	term(byFrom, m.From.Key())
	for id := range m.CarrierIDs {
		term(byCarrierID, timeline.CarrierKey(id))
	}
	if m.State != timeline.Delivered { // most are, so a key would hardly narrow a search
		term(byState, m.State.String())
	}
	if code := timeline.CarrierKey(m.Error); code != "0" {
		term(byError, code)
	}
	if m.Group != 0 {
		term(byGroup, m.Group.String())
	}
	if m.ReplyTo != 0 {
		term(byReplyTo, m.ReplyTo.String())
	}
}

// prefixFor returns the start of the keys that narrow q the most.
func prefixFor(q *index.Query) []byte {
	switch {
	case q.ID != 0:
		return []byte{RecordPrefix}
	case q.CarrierID != "":
		return appendTerm(nil, byCarrierID, timeline.CarrierKey(q.CarrierID))
	case q.ReplyTo != 0:
		return appendTerm(nil, byReplyTo, q.ReplyTo.String())
	case q.Reference != "":
		return appendTerm(nil, byReference, q.Reference)
	case q.To != "":
		return appendTerm(nil, byTo, timeline.AddressKey(q.To))
	case q.Group != 0:
		return appendTerm(nil, byGroup, q.Group.String())
	case q.Error != "" && timeline.CarrierKey(q.Error) != "0":
		return appendTerm(nil, byError, timeline.CarrierKey(q.Error))
	case q.State != 0 && q.State != timeline.Delivered:
		return appendTerm(nil, byState, q.State.String())
	case q.Code != "":
		return appendTerm(nil, byState, timeline.Refused.String())
	case q.From != "":
		return appendTerm(nil, byFrom, timeline.AddressKey(q.From))
	case q.Account != "":
		return appendTerm(nil, byAccount, q.Account)
	default:
		return []byte{RecordPrefix}
	}
}

// Comparer must be the store's. It orders keys by their bytes, and lets a bloom
// filter answer for all the keys of one carrier id, or one handle, at once.
func Comparer() *pebble.Comparer {
	c := *pebble.DefaultComparer
	c.Name = "smsgw"
	c.Split = func(key []byte) int {
		if len(key) > termLength && key[0] == TermPrefix && (key[1] == byCarrierID || key[1] == byHandle) {
			return termLength
		}
		return len(key)
	}
	return &c
}

// EndOfFamily returns the first key after those of the same kind as key. Each
// kind grows in its own way, so compactions move less if they share no file.
//
// Deprecated: how keys are laid out in files is up to the store, which knows all of them.
func EndOfFamily(key []byte) []byte {
	switch {
	case len(key) == 0 || key[0] == 0xFF:
		return nil
	case key[0] == TermPrefix && len(key) > 1 && key[1] < 0xFF:
		return []byte{TermPrefix, key[1] + 1}
	default:
		return []byte{key[0] + 1}
	}
}
