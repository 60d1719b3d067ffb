package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const modelBinds = 4

// A model is a node that does at once, or at some later step, what the cluster state tells it.
type model struct {
	id, folder  string
	runs        int
	up, joined  bool
	cluster     string
	copies      map[uint16]copyStatus
	sockets     map[int]bool
	lastWritten *clusterState // the last that it wrote
}

type world struct {
	t     *rapid.T
	state *clusterState
	nodes []*model
	now   time.Time
}

func (w *world) renew(m *model, expired, away []string) {
	var c clusterState
	text, _ := json.Marshal(w.state)
	if err := json.Unmarshal(text, &c); err != nil {
		w.t.Fatal(err)
	}
	local := &localStatus{
		now: w.now, identity: identity{ID: m.id, Cluster: m.cluster}, joined: m.joined, expired: expired, away: away, copies: m.copies,
		member:   member{Session: fmt.Sprint(m.id, m.runs), Folder: m.folder, Carriers: map[string]int{"x": modelBinds}},
		bindOpen: func(_ string, number int) bool { return m.sockets[number] },
	}
	for node := range c.Nodes {
		local.removed = append(local.removed, node)
	}
	local.removed = slices.DeleteFunc(local.removed, func(node string) bool { return node == m.id })
	switch err := c.assignRoles(local); {
	case errors.Is(err, ErrRetired):
		m.stop()
	case errors.Is(err, errEvicted):
		w.t.Fatalf("%s was evicted while it was alive", m.id)
	case err == nil:
		w.state, m.lastWritten, m.joined, m.cluster = &c, &c, true, c.ID
		for number := range modelBinds { // a node takes up a duty before its next renewal, and lays it down whenever it gets to it
			m.sockets[number] = m.sockets[number] || c.holdsBind(m.id, "x", number)
		}
		for number, j := range c.Journals {
			if own := m.copies[number]; j.Host == m.id && c.nextHost(number) == m.id {
				own.hosting, own.opened = true, true
				m.copies[number] = own
			}
		}
	}
}

func (m *model) followState() {
	if !m.joined {
		return
	}
	c := m.lastWritten
	maps.DeleteFunc(m.sockets, func(number int, _ bool) bool { return !c.holdsBind(m.id, "x", number) })
	for number, j := range c.Journals {
		own := m.copies[number]
		own.hosting = own.hosting && j.Host == m.id && c.nextHost(number) == m.id
		own.known, own.streamExists, own.copyState = true, true, copyState{FirstNeeded: 1, Current: true}
		if m.copies[number] = own; j.Copies[m.id] == nil {
			delete(m.copies, number)
		}
	}
}

func (m *model) stop() {
	m.up, m.joined, m.runs, m.copies, m.sockets = false, false, m.runs+1, make(map[uint16]copyStatus), make(map[int]bool)
}

// lapsed returns the members whose process no longer holds the lease that the cluster state shows, and those that are down in it.
func (w *world) lapsed() (expired, down []string) {
	for _, m := range w.nodes {
		if known := w.state.Nodes[m.id]; known != nil && known.Session == "" {
			down = append(down, m.id)
		} else if known != nil && known.Session != fmt.Sprint(m.id, m.runs) {
			expired = append(expired, m.id)
		}
	}
	return expired, down
}

func (w *world) check() {
	held := make(map[string]string)
	for _, m := range w.nodes {
		var duties []string
		for number, open := range m.sockets {
			if open {
				duties = append(duties, fmt.Sprint("bind ", number))
			}
		}
		for number, own := range m.copies {
			if own.hosting {
				duties = append(duties, fmt.Sprint("journal ", number))
			}
		}
		for _, duty := range duties {
			if held[duty] != "" {
				w.t.Fatalf("%s and %s both have %s", held[duty], m.id, duty)
			}
			held[duty] = m.id
		}
	}
}

func TestNothingIsHeldTwiceAndEverythingIsHeldInTheEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{t: t, state: &clusterState{ID: "id", Nodes: map[string]*member{}, Journals: map[uint16]*journalState{}, Binds: map[string][]*bindSlot{}}}
		for _, id := range []string{"a", "b", "c", "d"} {
			m := &model{id: id, folder: id}
			m.stop()
			m.up, w.nodes = true, append(w.nodes, m)
		}
		for range rapid.IntRange(0, 150).Draw(t, "steps") {
			m := w.nodes[rapid.IntRange(0, len(w.nodes)-1).Draw(t, "node")]
			expired, down := w.lapsed()
			switch step := rapid.IntRange(0, 19).Draw(t, "step"); {
			case step == 19:
				_ = w.state.retire(m.id, 2) // it may be refused
			case step == 18:
				m.stop()
				m.folder, m.cluster = m.folder+"'", ""
			case step == 17:
				m.stop()
			case !m.up:
				m.up = true
			case step < 8:
				w.renew(m, nil, nil)
			case step < 11:
				w.renew(m, expired, down[:min(len(down), step-8)])
			default:
				m.followState()
			}
			w.check()
		}
		for range 30 {
			w.now = w.now.Add(rotateBindAfter)
			for _, m := range w.nodes {
				expired, _ := w.lapsed()
				w.renew(m, expired, nil)
				m.followState()
				w.check()
			}
		}
		c := w.state
		for node, m := range c.Nodes {
			if home := c.Journals[c.homeOf(node)]; m.Retiring || home == nil || home.Host != node || c.bindCount(node) < modelBinds/len(c.Nodes) {
				t.Fatalf("%s is left with the journal %+v and %d binds; retiring: %v", node, home, c.bindCount(node), m.Retiring)
			}
		}
		for number, j := range c.Journals {
			if j.Host == "" || len(j.Copies) != min(2, len(c.Nodes)) {
				t.Fatalf("journal %d is left as %+v", number, j)
			}
		}
	})
}

func TestSecondApplianceCannotBringItsData(t *testing.T) {
	c := &clusterState{Nodes: map[string]*member{}, Journals: map[uint16]*journalState{}, Binds: map[string][]*bindSlot{}}
	join := func(id string) error {
		return c.assignRoles(&localStatus{identity: identity{ID: id, imported: importedStore{journal: 1, begin: 500}}, member: member{Session: id, Folder: id}})
	}
	if err := join("a"); err != nil || c.Journals[1].Begin != 500 {
		t.Fatalf("the first gets %+v, %v", c.Journals[1], err)
	} else if err := join("b"); !isRefusal(err) {
		t.Fatalf("the second gets %v", err)
	}
}
