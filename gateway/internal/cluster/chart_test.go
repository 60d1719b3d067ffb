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

// A model is a node that does at once, or at some later step, what the chart tells it.
type model struct {
	id, folder string
	runs       int
	up, joined bool
	cluster    string
	copies     map[uint16]standing
	sockets    map[int]bool
	told       *chart // the last that it wrote
}

type world struct {
	t     *rapid.T
	chart *chart
	nodes []*model
	now   time.Time
}

func (w *world) beat(m *model, silent, away []string) {
	var c chart
	text, _ := json.Marshal(w.chart)
	if err := json.Unmarshal(text, &c); err != nil {
		w.t.Fatal(err)
	}
	p := &position{
		now: w.now, identity: identity{ID: m.id, Cluster: m.cluster}, joined: m.joined, silent: silent, away: away, copies: m.copies,
		member: member{Run: fmt.Sprint(m.id, m.runs), Folder: m.folder, Carriers: map[string]int{"x": modelBinds}},
		open:   func(_ string, number int) bool { return m.sockets[number] },
	}
	for node := range c.Nodes {
		p.removed = append(p.removed, node)
	}
	p.removed = slices.DeleteFunc(p.removed, func(node string) bool { return node == m.id })
	switch err := c.steer(p); {
	case errors.Is(err, ErrRetired):
		m.stop()
	case errors.Is(err, errEvicted):
		w.t.Fatalf("%s was evicted while it was alive", m.id)
	case err == nil:
		w.chart, m.told, m.joined, m.cluster = &c, &c, true, c.ID
		for number := range modelBinds { // a node takes up a duty before its next beat, and lays it down whenever it gets to it
			m.sockets[number] = m.sockets[number] || c.holds(m.id, "x", number)
		}
		for number, j := range c.Journals {
			if own := m.copies[number]; j.Host == m.id && c.heir(number) == m.id {
				own.hosting, own.settled = true, true
				m.copies[number] = own
			}
		}
	}
}

func (m *model) obey() {
	if !m.joined {
		return
	}
	c := m.told
	maps.DeleteFunc(m.sockets, func(number int, _ bool) bool { return !c.holds(m.id, "x", number) })
	for number, j := range c.Journals {
		own := m.copies[number]
		own.hosting = own.hosting && j.Host == m.id && c.heir(number) == m.id
		own.known, own.begun, own.kept = true, true, kept{Mark: 1, Current: true}
		if m.copies[number] = own; j.Keepers[m.id] == nil {
			delete(m.copies, number)
		}
	}
}

func (m *model) stop() {
	m.up, m.joined, m.runs, m.copies, m.sockets = false, false, m.runs+1, make(map[uint16]standing), make(map[int]bool)
}

// lapsed returns the members whose process no longer holds the lease that the chart shows, and those that are down in it.
func (w *world) lapsed() (silent, down []string) {
	for _, m := range w.nodes {
		if known := w.chart.Nodes[m.id]; known != nil && known.Run == "" {
			down = append(down, m.id)
		} else if known != nil && known.Run != fmt.Sprint(m.id, m.runs) {
			silent = append(silent, m.id)
		}
	}
	return silent, down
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
		w := &world{t: t, chart: &chart{ID: "id", Nodes: map[string]*member{}, Journals: map[uint16]*entry{}, Binds: map[string][]*slot{}}}
		for _, id := range []string{"a", "b", "c", "d"} {
			m := &model{id: id, folder: id}
			m.stop()
			m.up, w.nodes = true, append(w.nodes, m)
		}
		for range rapid.IntRange(0, 150).Draw(t, "steps") {
			m := w.nodes[rapid.IntRange(0, len(w.nodes)-1).Draw(t, "node")]
			silent, down := w.lapsed()
			switch step := rapid.IntRange(0, 19).Draw(t, "step"); {
			case step == 19:
				_ = w.chart.retire(m.id, 2) // it may be refused
			case step == 18:
				m.stop()
				m.folder, m.cluster = m.folder+"'", ""
			case step == 17:
				m.stop()
			case !m.up:
				m.up = true
			case step < 8:
				w.beat(m, nil, nil)
			case step < 11:
				w.beat(m, silent, down[:min(len(down), step-8)])
			default:
				m.obey()
			}
			w.check()
		}
		for range 30 {
			w.now = w.now.Add(turnFor)
			for _, m := range w.nodes {
				silent, _ := w.lapsed()
				w.beat(m, silent, nil)
				m.obey()
				w.check()
			}
		}
		c := w.chart
		for node, m := range c.Nodes {
			if home := c.Journals[c.homeOf(node)]; m.Retiring || home == nil || home.Host != node || c.held(node) < modelBinds/len(c.Nodes) {
				t.Fatalf("%s is left with the journal %+v and %d binds; retiring: %v", node, home, c.held(node), m.Retiring)
			}
		}
		for number, j := range c.Journals {
			if j.Host == "" || len(j.Keepers) != min(2, len(c.Nodes)) {
				t.Fatalf("journal %d is left as %+v", number, j)
			}
		}
	})
}

func TestSecondApplianceCannotBringItsData(t *testing.T) {
	c := &chart{Nodes: map[string]*member{}, Journals: map[uint16]*entry{}, Binds: map[string][]*slot{}}
	join := func(id string) error {
		return c.steer(&position{identity: identity{ID: id, brings: origin{1, 500}}, member: member{Run: id, Folder: id}})
	}
	if err := join("a"); err != nil || c.Journals[1].Begin != 500 {
		t.Fatalf("the first gets %+v, %v", c.Journals[1], err)
	} else if err := join("b"); !isRefusal(err) {
		t.Fatalf("the second gets %v", err)
	}
}
