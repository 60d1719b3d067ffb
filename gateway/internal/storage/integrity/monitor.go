// Package integrity says whether the data folder of a running gateway is sound.
//
// A start reads only what it is about to depend on, so it takes no longer with a large store.
// The rest is read by each store in the background, and all at once by [Monitor.Verify].
package integrity

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/storage/streamfile"
)

// Damage is what is known to be wrong with one data folder.
type Damage struct {
	Node     string           `json:"node,omitempty" doc:"In a cluster: whose folder it is."`
	Files    []damage.Finding `json:"files,omitempty" doc:"The damaged files that have been found since the start."`
	SetAside int              `json:"set_aside,omitempty" doc:"Records that were needed and could not be read. Their messages wait for a repair."`
	Losses   []damage.Loss    `json:"losses,omitempty" doc:"What repairs could not save, until it is acknowledged."`
}

// None reports whether all is well.
func (d Damage) None() bool { return len(d.Files) == 0 && d.SetAside == 0 && len(d.Losses) == 0 }

// Merge joins the lists of several journals. Those on one node report the same, but for the moment, so the fullest is kept.
func Merge(all, more []Damage) []Damage {
	for _, d := range more {
		i := slices.IndexFunc(all, func(known Damage) bool { return known.Node == d.Node })
		if i < 0 {
			all = append(all, d)
		} else if len(d.Files) > len(all[i].Files) {
			all[i] = d
		}
	}
	return all
}

// Monitor watches one data folder. It is safe for concurrent use.
type Monitor struct {
	dataDir  string
	natsDir  string
	register *damage.Register

	mu     sync.Mutex
	stores map[string]*store.Store // the last that was opened in each folder
}

// NewMonitor takes the data folder, and the one in it where the embedded NATS server, if any, has its files.
func NewMonitor(dataDir, natsDir string, log *slog.Logger) *Monitor {
	return &Monitor{dataDir: dataDir, natsDir: natsDir, register: damage.NewRegister(log), stores: make(map[string]*store.Store)}
}

// OpenStore is [store.Open] for a store that is watched.
func (m *Monitor) OpenStore(dir string, o store.Options) (*store.Store, error) {
	o.Damage = m.register
	s, err := store.Open(dir, o)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stores[dir] = s
	return s, nil
}

// Damage returns what has been found so far.
func (m *Monitor) Damage() Damage {
	losses, err := damage.Losses(m.dataDir)
	if err != nil {
		m.register.Add(damage.Found(m.dataDir, "its list of losses cannot be read: %v", err))
	}
	return Damage{Files: m.register.Findings(), SetAside: m.register.SetAsideCount(), Losses: losses}
}

// Report returns a list with the damage under a node's id, or nil if there is none.
func (m *Monitor) Report(node string) []Damage {
	d := m.Damage()
	if d.None() {
		return nil
	}
	d.Node = node
	return []Damage{d}
}

// Verify reads the journals' files and every open store, also one that only follows a journal.
// What it finds is in [Monitor.Damage] afterwards. Its error is only that it could not finish.
func (m *Monitor) Verify(ctx context.Context) error {
	report, err := streamfile.Check(m.natsDir, streamfile.Options{Running: true})
	if err != nil {
		return err
	}
	m.register.Add(report.Damage...)
	m.mu.Lock()
	stores := slices.Collect(maps.Values(m.stores))
	m.mu.Unlock()
	for _, s := range stores {
		if err := s.Verify(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Acknowledge ends the reports of the losses so far, and returns how many there were.
func (m *Monitor) Acknowledge() (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return damage.Acknowledge(m.dataDir)
}
