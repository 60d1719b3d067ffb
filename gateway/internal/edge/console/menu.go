package console

import (
	"net/url"
	"slices"
	"strings"
)

// An item is a page of the menu. Pages below its path count as its own.
type item struct {
	title, path string
	offered     func(*visit) bool
}

// A section is a word in the header. It leads to the first of its pages that the user is offered.
type section struct {
	title string
	items []item
}

func everyone(*visit) bool          { return true }
func operators(v *visit) bool       { return v.Operator() }
func admins(v *visit) bool          { return v.Admin() }
func customers(v *visit) bool       { return !v.Operator() }
func customersWhoAct(v *visit) bool { return !v.Operator() && v.MayAct() }
func inACluster(v *visit) bool      { return v.Operator() && v.Cluster() != nil }

func sections() []section {
	return []section{
		{"Overview", []item{{"Overview", "/", operators}}},
		{"Messages", []item{{"Messages", "/messages", everyone}}},
		{"Reports", []item{
			{"Usage", "/usage", everyone},
			{"Money", "/money", operators},
		}},
		{"Settings", []item{
			{"Accounts", "/accounts", admins},
			{"Carriers", "/carriers", admins},
			{"Routes", "/routes", admins},
			{"Price lists", "/price-lists", operators},
			{"Operators", "/operators", admins},
		}},
		{"Operations", []item{
			{"Binds", "/binds", operators},
			{"Unmatched receipts", "/unmatched", operators},
			{"Protection", "/protection", operators},
			{"Cluster", "/cluster", inACluster},
			{"Actions", "/act", admins},
			{"Audit log", "/audit", operators},
		}},
		{"Account", []item{
			{"Limits and binds", "/account", customers},
			{"Credit", "/account/credit", hasPrices},
			{"Prices", "/account/prices", hasPrices},
			{"Keys", "/account/keys", customers},
			{"Webhook", "/account/webhook", customers},
			{"Send a test", "/account/send", customersWhoAct},
		}},
	}
}

// objectTabs are the pages about one object of a kind. Their paths follow the object's own, as in /accounts/shop/keys.
func objectTabs(kind string) []item {
	tabs := map[string][]item{
		"accounts": {
			{"Limits and binds", "/overview", operators},
			{"Credit", "/credit", operators},
			{"Keys", "/keys", operators},
			{"Webhook", "/webhook", operators},
			{"Send a test", "/send", admins},
		},
		"carriers":  {{"Callbacks", "/callbacks", admins}},
		"operators": {{"Keys", "/keys", operators}},
	}
	return slices.Concat([]item{{"Settings", "", admins}}, tabs[kind], []item{{"History", "/history", admins}})
}

// A link is an item as a page shows it.
type link struct {
	Title, Path string
	Current     bool
}

// A menu has the sections, and the pages of the current one if it has several.
type menu struct{ Sections, Pages []link }

// Menu returns what the user is offered. A section with a single page goes by that page's name.
func (v *visit) Menu() (m menu) {
	path := strings.Replace(v.Path(), "/groups/", "/messages/", 1)
	for _, s := range sections() {
		pages := v.links(s.items, "", path)
		current := slices.ContainsFunc(pages, func(l link) bool { return l.Current })
		if len(pages) == 1 {
			m.Sections = append(m.Sections, pages[0])
		} else if len(pages) > 1 {
			m.Sections = append(m.Sections, link{Title: s.title, Path: pages[0].Path, Current: current})
		}
		if current && len(pages) > 1 {
			m.Pages = pages
		}
	}
	return m
}

// links returns the items that are offered, below a prefix. The current one is the longest that leads to path.
func (v *visit) links(items []item, prefix, path string) (all []link) {
	current := -1
	for _, i := range items {
		if !i.offered(v) {
			continue
		}
		l := link{Title: i.title, Path: prefix + i.path}
		if strings.HasPrefix(path+"/", l.Path+"/") && (current < 0 || len(l.Path) > len(all[current].Path)) {
			current = len(all)
		}
		all = append(all, l)
	}
	if current >= 0 {
		all[current].Current = true
	}
	return all
}

// An object is the account, carrier, route or operator that a page is about.
type object struct {
	Kind, Name string // the kind in the plural, as in addresses
	Tabs       []link
}

// Path is that of the object's first page.
func (o object) Path() string { return "/" + o.Kind + "/" + url.PathEscape(o.Name) }

// Object returns the one that the address names.
func (v *visit) Object() object {
	kind, _, _ := strings.Cut(strings.TrimPrefix(v.Path(), "/"), "/")
	o := object{Kind: kind, Name: v.r.PathValue("name")}
	o.Tabs = v.links(objectTabs(kind), o.Path(), v.Path())
	return o
}
