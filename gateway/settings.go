package gateway

import (
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// The settings are made of the file and the documents. Whenever either changes, they
// are built by buildSettings and put in force by applySettings, and nowhere else.
//
// Each journal of a node has its own copy of the documents, and catches up at its own pace. The gateway follows the newest.

// documentsAge says how far the gateway's documents can be trusted to be the latest.
type documentsAge byte

const (
	noDocuments     documentsAge = iota
	loadedDocuments              // as a store had them when it was opened
	caughtUp                     // as the shared log had them at their position
)

// startFrom takes the documents of a store that has just been opened, unless there are better ones. The caller holds g.mu.
func (g *Gateway) startFrom(d *shared.Documents) {
	if g.age == noDocuments {
		g.age = loadedDocuments
		g.setDocuments(d)
	}
}

// follow takes the documents of a journal that has caught up, unless another journal is further.
func (g *Gateway) follow(d *shared.Documents) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if d.Position < g.documents.Position {
		return
	}
	first, before := g.age != caughtUp, g.settings.Objects
	g.age = caughtUp
	g.saved = nil
	g.setDocuments(d)
	if first || g.settings.Objects != before {
		g.saveObjects()
	}
}

func (g *Gateway) setDocuments(d *shared.Documents) {
	before := g.documents
	g.documents = d
	if set := g.mergeObjects(g.settings.Objects.File); set != g.settings.Objects || changesSettings(before, d) {
		g.applySettings(g.buildSettings(set))
	}
	g.loadLogins(d)
}

// changesSettings reports whether documents other than the objects have changed the settings.
func changesSettings(before, after *shared.Documents) bool {
	return pumping.Rules.Changed(before, after) || pricelists.Changed(before, after)
}

// mergeObjects returns a file with the objects that were made at run time.
func (g *Gateway) mergeObjects(file objects.File) *objects.Set {
	if g.saved != nil {
		return g.settings.Objects.With(file, g.saved)
	}
	return g.settings.Objects.With(file, g.documents)
}

// buildSettings has no effect, and is slow for many accounts. It runs outside any transaction.
func (g *Gateway) buildSettings(set *objects.Set) *settings.Snapshot {
	s := settings.NewWithLists(set.Config, g.storedPriceLists())
	s.Objects = set
	if err := s.AddRanges(g.documents); err != nil {
		g.options.Log.Error("an allowed or blocked range is not in force", "error", err)
	}
	return s
}

// applySettings leaves alone the binds that the change does not concern. The caller holds g.mu.
func (g *Gateway) applySettings(s *settings.Snapshot) {
	c := s.Config
	g.reportProblems(g.settings.Objects, s.Objects)
	g.settings = s
	g.captures.Configure(c) // first, so that it knows of drop_text before such a message can come
	for each := range g.shards {
		each.engine.Configure(s)
	}
	if g.node != nil {
		g.node.Configure(c, s.Objects.File.Config)
	}
	g.verifier.Configure(c)
	if g.running && !g.stopping { // before that there are no binds, and after it none may start
		g.apps.RenewLogins()
		g.carriers.Configure(c.Carriers)
	}
}

// reportProblems logs what has newly been left out of force.
func (g *Gateway) reportProblems(old, set *objects.Set) {
	known := old.Problems()
	slices.Sort(known)
	for _, problem := range set.Problems() {
		if _, found := slices.BinarySearch(known, problem); !found {
			g.options.Log.Error("a setting is not in force", "reason", problem)
		}
	}
}
