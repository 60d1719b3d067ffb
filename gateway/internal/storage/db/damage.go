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
// record's events, and the journal would then be trimmed. And an opt-out that was overlooked would let a message through.

// failRead is fail for the error of a read.
func (d *DB) failRead(err error) {
	replaying := d.queues == nil
	if replaying || !damage.Is(err) {
		d.fail(err)
	}
}

// optOutPrefix begins each [timeline.OptOutHandle].
const optOutPrefix = "opt-out "

func (l list) isOptOut() bool {
	return l.by == byHandle && strings.HasPrefix(l.value, optOutPrefix)
}

// requireReadable stops the database if any of the stored records is set aside.
func (tx *Tx) requireReadable(stored []timeline.ID) {
	for _, id := range stored {
		if tx.Message(id) == nil && tx.db.Store.Damage().IsSetAside(id) {
			tx.db.fail(damage.AsError(tx.db.Store.Damage().Findings()...))
		}
	}
}
