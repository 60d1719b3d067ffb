package repair

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// listFile names each record that was lost or reverted. It is kept with the damaged files.
const listFile = "lost.csv"

// maxNotes bounds what the status has to show of one repair.
const maxNotes = 100

// losses is what a repair could not save.
type losses struct {
	lost     map[timeline.ID]bool // true if it was still open
	reverted map[timeline.ID]bool
	notes    []string
}

func (l *losses) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// report writes the list, and adds the loss to the outcome, if there is any.
func (r *repair) report(l *losses) error {
	notes := l.notes
	if len(notes) > maxNotes {
		notes = append(notes[:maxNotes], fmt.Sprintf("and %d more of the kind", len(notes)-maxNotes))
	}
	loss := &damage.Loss{RepairedAt: r.began, Lost: len(l.lost), Reverted: len(l.reverted), Notes: notes, List: filepath.Join(r.outcome.KeptIn, listFile)}
	if loss.Empty() {
		return nil
	}
	r.outcome.Loss = loss
	rows := [][]string{{"id", "accepted_at", "outcome"}}
	add := func(id timeline.ID, outcome string) {
		rows = append(rows, []string{id.String(), id.Time().UTC().Format(time.RFC3339Nano), outcome})
	}
	for _, id := range slices.Sorted(maps.Keys(l.lost)) {
		if l.lost[id] {
			add(id, "lost_open")
		} else {
			add(id, "lost")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(l.reverted)) {
		add(id, "reverted")
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return disk.WriteFile(r.path(workFolder, listFile), text.Bytes())
}
