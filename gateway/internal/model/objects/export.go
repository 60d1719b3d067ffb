package objects

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

const exportHeading = `# All settings, from the configuration file and from run time. Paths start from that file's folder.
# Login passwords are hashed. Stars stand for what is never given back, which must be filled in before this file is used.
`

// Export returns all that is in force as one file, which needs no stored object.
func (s *Set) Export() (string, error) {
	tables := make(map[config.Kind][]config.Keys)
	for _, kind := range config.Kinds() {
		views, err := s.List(kind)
		if err != nil {
			return "", err
		}
		for _, v := range slices.DeleteFunc(views, s.isLeftOut) {
			keys, err := v.Keys()
			if err != nil {
				return "", err
			}
			table := config.Keys{"name": v.Name}
			if kind == config.RouteKind && v.Name == strconv.Itoa(v.Position) {
				delete(table, "name") // which is its default
			}
			maps.Copy(table, keys)
			tables[kind] = append(tables[kind], table)
		}
	}
	if s.Config.DefaultRoute {
		var all []any
		for _, c := range s.Config.Carriers {
			all = append(all, c.Name)
		}
		tables[config.RouteKind] = append(tables[config.RouteKind], config.Keys{"name": "default", "carriers": all})
	}
	text, err := s.File.Source.Export(tables)
	heading := exportHeading
	for _, problem := range s.Problems() {
		heading += "# Left out: " + strings.Join(strings.Fields(problem), " ") + "\n"
	}
	return heading + "\n" + text, err
}

// isLeftOut reports whether an object is not in force.
func (s *Set) isLeftOut(v View) bool {
	if v.Revision == nil {
		return s.lostNames[v.Name] && slices.Contains(rivals(v.Kind), config.AccountKind)
	}
	return s.displaced[v.ID] || len(s.faultsOf(v.ID)) > 0
}
