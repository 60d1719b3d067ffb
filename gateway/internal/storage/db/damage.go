package db

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// This file says what a read that meets a damaged file leads to. The store has reported the damage by then.
//
// As a rule the record is set aside: it is taken not to exist, and is left in the files for a repair. At worst
// that sends something twice. There are two exceptions, which stop the database. A replay would drop the
// record's events, and the journal would then be trimmed. And an opt-out or a pause that was overlooked would let a message through.

// failRead is fail for the error of a read.
func (d *DB) failRead(err error) {
	replaying := d.queues == nil
	if replaying || !damage.Is(err) {
		d.fail(err)
	}
}

// forbidsSending reports whether a list is that of a [timeline.OptOutHandle] or a [timeline.HoldHandle].
func (l list) forbidsSending() bool {
	return l.by == byHandle && (strings.HasPrefix(l.value, "opt-out ") || strings.HasPrefix(l.value, "hold "))
}

// requireReadable stops the database if any of the stored records is set aside.
func (tx *Tx) requireReadable(stored []timeline.ID) {
	for _, id := range stored {
		if tx.Message(id) == nil && tx.db.Store.Damage().IsSetAside(id) {
			tx.db.fail(damage.AsError(tx.db.Store.Damage().Findings()...))
		}
	}
}
