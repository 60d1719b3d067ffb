package objects

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

// One document has the order of the routes. It lists the stored ones by name. Where one of the file's comes next, it has an
// anchor for that, so the stored routes keep their neighbours when the file is edited. The file's keep the file's order.
const (
	orderName    = "routes"
	anchorPrefix = ":" // which no name has
)

// A routePlace is one route in the order in which they are tried.
type routePlace struct {
	name   string
	stored *stored // nil for one of the file
	index  int     // in the file
}

// anchor identifies a route of the file by its name or, failing that, by its conditions.
func anchor(r *config.Route) string {
	if r.Name != "" {
		return anchorPrefix + r.Name
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %v", r.Prefixes, r.Accounts, r.Senders))
	return fmt.Sprintf("%s%[1]s%x", anchorPrefix, sum[:6])
}

// placeRoutes returns all routes in order. Stored ones whose anchor the file has lost go before the next anchor, or last.
func (s *Set) placeRoutes() (places []routePlace) {
	waiting := make(map[string]*stored)
	for id, o := range s.stored {
		if id.Kind == config.RouteKind && !o.Removed {
			waiting[id.Name] = o
		}
	}
	order, err := routeOrder.Get(s.documents, orderName)
	if err != nil {
		s.Faults = append(s.Faults, config.Fault{Text: err.Error()})
	}
	if order == nil {
		order = new([]string)
	}
	file := s.File.Config.Routes
	names := s.fileNames(config.RouteKind)
	taken := 0
	anchors := make(map[string]int)
	for i := len(file) - 1; i >= 0 && len(*order) > 0; i-- {
		anchors[anchor(&file[i])] = i
	}
	var group []routePlace
	addGroup := func(before int) {
		for ; taken < before; taken++ {
			places = append(places, routePlace{name: names[taken], index: taken})
		}
		places = append(places, group...)
		group = nil
	}
	for _, word := range *order {
		if index, found := anchors[word]; found {
			addGroup(index)
		} else if o := waiting[word]; o != nil {
			group = append(group, routePlace{name: word, stored: o})
			delete(waiting, word)
		}
	}
	listed := len(group)
	for name, o := range waiting {
		group = append(group, routePlace{name: name, stored: o})
	}
	slices.SortFunc(group[listed:], func(a, b routePlace) int { return strings.Compare(a.name, b.name) })
	addGroup(len(file))
	return places
}

// orderedRoutes is [Set.placeRoutes], which a merge has called already.
func (s *Set) orderedRoutes() []routePlace {
	if len(s.stored) > 0 {
		return s.routes
	}
	var places []routePlace
	for i, name := range s.fileNames(config.RouteKind) {
		places = append(places, routePlace{name: name, index: i})
	}
	return places
}

// position returns that of a stored route, from 1, or zero.
func (s *Set) position(name string) int {
	return 1 + slices.IndexFunc(s.routes, func(p routePlace) bool { return p.stored != nil && p.name == name })
}

// orderWith returns the order's document with a stored route at a position, or without it if that is zero.
func (s *Set) orderWith(name string, position int) []string {
	places := slices.DeleteFunc(slices.Clone(s.orderedRoutes()), func(p routePlace) bool { return p.stored != nil && p.name == name })
	if position > 0 {
		places = slices.Insert(places, min(position-1, len(places)), routePlace{name: name, stored: new(stored)})
	}
	order := []string{}
	for i, p := range places {
		if p.stored != nil {
			order = append(order, p.name)
		} else if i > 0 && places[i-1].stored != nil {
			order = append(order, anchor(&s.File.Config.Routes[p.index]))
		}
	}
	return order
}

// positionFor returns where a new route goes unless it is told: before the first wider one, which would take all its messages, or else last.
func (s *Set) positionFor(r *config.Route) int {
	inForce := make(map[string]*config.Route)
	for i := range s.Config.Routes {
		inForce[s.Config.Routes[i].Name] = &s.Config.Routes[i]
	}
	places := s.orderedRoutes()
	wider := slices.IndexFunc(places, func(p routePlace) bool {
		other := inForce[p.name]
		if p.stored == nil {
			other = &s.File.Config.Routes[p.index]
		}
		return other != nil && other.TakesAllOf(r) && !r.TakesAllOf(other)
	})
	return cmp.Or(wider+1, len(places)+1)
}

// placeRoute adds the order of the routes to an outcome, if that changes.
func (s *Set) placeRoute(o *Outcome, c Change, keys config.Keys) error {
	was := s.position(c.Name)
	position := c.Position
	last := len(s.orderedRoutes())
	if o.Created {
		last++
	}
	switch {
	case c.Remove:
		position = 0
	case position > last:
		return invalid(c.ID, []config.Fault{{Key: "position", Text: fmt.Sprintf("position is %d; use 1 to %d", position, last)}})
	case position == 0 && !o.Created:
		return nil
	case position == 0:
		route, faults := config.NewObject(c.Kind, c.Name, keys)
		if faults != nil {
			return invalid(c.ID, faults)
		}
		position = s.positionFor(route.Route())
	}
	if position == was {
		return nil
	}
	text := func(position int) string {
		if position == 0 {
			return ""
		}
		return strconv.Itoa(position)
	}
	o.Differences = append(o.Differences, config.Difference{Key: "position", From: text(was), To: text(position)})
	order, err := routeOrder.Put(orderName, s.orderWith(c.Name, position))
	o.Documents = append(o.Documents, order)
	return err
}
