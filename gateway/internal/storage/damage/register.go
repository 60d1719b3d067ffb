package damage

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// A [Register] keeps so many files and records. Past that, its counts stay where they are.
const (
	maxFiles    = 1000
	maxSetAside = 1_000_000
)

// Register holds the damage that a running gateway has found, and logs each file once.
// It is safe for concurrent use. A restart empties it, and the damage is then found again.
type Register struct {
	log *slog.Logger

	mu       sync.Mutex
	files    map[string]Finding
	setAside map[timeline.ID]struct{}
}

// NewRegister returns an empty register.
func NewRegister(log *slog.Logger) *Register {
	return &Register{log: log, files: make(map[string]Finding), setAside: make(map[timeline.ID]struct{})}
}

// Add notes findings. Only the first for each file is kept.
func (r *Register) Add(findings ...Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range findings {
		if _, known := r.files[f.File]; !known && len(r.files) < maxFiles {
			r.files[f.File] = f
			r.log.Error("a stored file is damaged; stop the gateway soon, and run smsgw repair", "file", f.File, "problem", f.Problem)
		}
	}
}

// Findings returns what has been added, in order of file.
func (r *Register) Findings() []Finding {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.files), func(f, g Finding) int { return cmp.Compare(f.File, g.File) })
}

// SetAside notes a record that was needed and could not be read.
func (r *Register) SetAside(id timeline.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.setAside) < maxSetAside {
		r.setAside[id] = struct{}{}
	}
}

// IsSetAside reports whether a record has been set aside.
func (r *Register) IsSetAside(id timeline.ID) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, is := r.setAside[id]
	return is
}

// SetAsideCount returns how many different records have been set aside.
func (r *Register) SetAsideCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.setAside)
}
