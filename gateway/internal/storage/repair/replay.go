package repair

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// A replay stands for a damaged journal. It passes on the events that still fit their
// messages, renumbered where earlier ones are gone, and notes which messages lack any.
type replay struct {
	root     string // of the journal's files
	store    *store.Store
	salvaged *store.Salvaged

	visit    journal.Visitor
	next     uint64
	anyFrame bool
	messages map[timeline.ID]*progress
	gaps     []journal.Gap
}

// progress is how far the replay has got with one message.
type progress struct {
	log        []byte
	events     int  // in log
	position   int  // that its next event has in the journal
	incomplete bool // events of it are gone
	removed    bool
	gaps       int // how many the journal had had at its last entry
}

func newReplay(root string, s *store.Store, salvaged *store.Salvaged) *replay {
	return &replay{root: root, store: s, salvaged: salvaged, messages: make(map[timeline.ID]*progress)}
}

// Frame implements [journal.Salvager].
func (r *replay) Frame(sequence uint64, entries []journal.Entry) error {
	r.anyFrame = true
	var fitting []journal.Entry
	for _, entry := range entries {
		// The store had all of a frame before its mark. Such a frame serves only to make up for damage there.
		if entry.Message == 0 || (sequence < r.salvaged.Mark.Replay && !r.damagedInStore(entry.Message)) {
			continue
		}
		p, err := r.progressOf(entry.Message)
		if err != nil {
			return err
		}
		p.gaps = len(r.gaps)
		if p.take(&entry) {
			fitting = append(fitting, entry)
		}
	}
	return r.visit(sequence, fitting)
}

// Gap implements [journal.Salvager].
func (r *replay) Gap(gap journal.Gap) { r.gaps = append(r.gaps, gap) }

func (r *replay) damagedInStore(id timeline.ID) bool {
	_, lost := r.salvaged.Lost[id]
	return lost || r.salvaged.Reverted[id]
}

func (r *replay) progressOf(id timeline.ID) (*progress, error) {
	if p := r.messages[id]; p != nil {
		return p, nil
	}
	log, err := r.store.Log(id)
	if err != nil {
		return nil, err
	}
	m := timeline.Message{ID: id}
	if err := m.Fold(log); err != nil {
		return nil, err
	}
	r.messages[id] = &progress{log: log, events: m.Events, position: m.Events}
	return r.messages[id], nil
}

// take reports whether an entry is to be applied, and gives it the position that it then has.
func (p *progress) take(entry *journal.Entry) bool {
	switch {
	case len(entry.Event) == 0:
		*p = progress{removed: true}
		return true
	case entry.Position < p.position, p.removed:
		return false
	case entry.Position > p.position:
		p.incomplete = true
	}
	p.position = entry.Position + 1
	log := slices.Concat(p.log, entry.Event)
	if p.incomplete && (p.events == 0 || (&timeline.Message{ID: entry.Message}).Fold(log) != nil) {
		return false
	}
	entry.Position = p.events
	p.log = log
	p.events++
	return true
}

// losses returns what is still missing now that the journal has been applied.
func (r *replay) losses() *losses {
	l := &losses{lost: r.salvaged.Lost, reverted: r.salvaged.Reverted, notes: r.salvaged.Notes}
	for id, p := range r.messages {
		wasDamaged := r.damagedInStore(id)
		switch {
		case p.events == 0 && !p.removed:
			l.lost[id] = l.lost[id] || !wasDamaged // it was in use when the journal was written
		case p.incomplete, wasDamaged && p.gaps < len(r.gaps):
			delete(l.lost, id)
			l.reverted[id] = true
		default: // the journal had its last event
			delete(l.lost, id)
			delete(l.reverted, id)
		}
	}
	for _, gap := range r.gaps {
		if gap.Last >= r.salvaged.Mark.Replay {
			l.note("%d writes to the journal %s are gone. Messages that were accepted then may be missing, and others may be sent or receipted again",
				gap.Last+1-max(gap.First, r.salvaged.Mark.Replay), period(gap))
		}
	}
	if !r.anyFrame && len(r.gaps) == 0 && !r.salvaged.NeedsNoJournal {
		l.note("the journal is gone, with whatever happened in the last minute or so before the gateway stopped")
	}
	return l
}

func period(gap journal.Gap) string {
	const layout = "2006-01-02 15:04:05.000 MST"
	text := func(t time.Time, otherwise string) string {
		if t.IsZero() {
			return otherwise
		}
		return t.UTC().Format(layout)
	}
	return "between " + text(gap.After, "the store's last write") + " and " + text(gap.Before, "the gateway's stop")
}

// The rest implements the database's Journal. Nothing is written, since the gateway begins a new one.

func (r *replay) Replay(_ context.Context, from uint64, visit journal.Visitor) (err error) {
	r.visit = visit
	r.next, err = journal.Salvage(r.root, from, r)
	return err
}

func (r *replay) Next() uint64                               { return r.next }
func (*replay) Span(*journal.Frame) uint64                   { return 1 }
func (*replay) Append(context.Context, *journal.Frame) error { return nil }
func (*replay) Trim(context.Context, uint64) error           { return nil }
