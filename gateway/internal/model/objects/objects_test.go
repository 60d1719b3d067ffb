package objects_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

const (
	account = config.AccountKind
	carrier = config.CarrierKind
	route   = config.RouteKind

	login   = `{"password": "x"}`
	address = `{"address": "127.0.0.1:1", "system_id": "gw", "password": "hunter2"}`
)

// A gateway is a file and the documents.
type gateway struct {
	t         testing.TB
	set       *objects.Set
	documents *shared.Documents
}

func load(t testing.TB, source string) objects.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "smsgw.toml")
	must(t, os.WriteFile(path, []byte(source), 0o600))
	c, err := config.Load(path)
	must(t, err)
	text, err := config.ReadSource(path)
	must(t, err)
	return objects.File{Config: c, Source: text}
}

// file has the account "app", the carrier "a" and further tables.
func file(t testing.TB, tables string) objects.File {
	t.Helper()
	return load(t, "data_dir = \"data\"\n"+settingstest.Account("app", "")+settingstest.Carrier("a", "")+tables)
}

func start(t testing.TB, tables string) *gateway {
	t.Helper()
	return &gateway{t: t, set: objects.New(file(t, tables)), documents: new(shared.Documents)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t testing.TB, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %s", got, want)
	}
}

func id(kind config.Kind, name string) objects.ID { return objects.ID{Kind: kind, Name: name} }

func (g *gateway) change(c objects.Change, keys string) error {
	g.t.Helper()
	if keys != "" {
		must(g.t, json.Unmarshal([]byte(keys), &c.Keys))
	}
	o, err := g.set.Decide(g.documents, c)
	if err == nil {
		g.documents = g.documents.With(o.Documents...)
		g.set = g.set.With(g.set.File, g.documents)
	}
	return err
}

func (g *gateway) put(kind config.Kind, name, keys string) {
	g.t.Helper()
	must(g.t, g.change(objects.Change{ID: id(kind, name)}, keys))
}

func (g *gateway) remove(kind config.Kind, name string) error {
	g.t.Helper()
	return g.change(objects.Change{ID: id(kind, name), Remove: true}, "")
}

func (g *gateway) withFile(tables string) *objects.Set {
	return g.set.With(file(g.t, tables), g.documents)
}

// routes returns the first prefix of each route that is in force, in order.
func routes(s *objects.Set) (order []string) {
	for _, r := range settings.New(s.Config).Routes {
		switch {
		case r.Implicit:
			order = append(order, "default")
		case len(r.Prefixes) == 0:
			order = append(order, "any")
		default:
			order = append(order, r.Prefixes[0].Digits)
		}
	}
	return order
}

func routeFor(prefix string) string {
	return fmt.Sprintf(`{"prefixes": [%q], "carriers": ["a"]}`, prefix)
}

func fileRoute(prefixes string) string {
	return "[[route]]\ncarriers = [\"a\"]\nprefixes = [" + prefixes + "]\n"
}

func TestFirstRouteLeavesTheRestToAllCarriers(t *testing.T) {
	g := start(t, "")
	g.put(route, "uk", routeFor("44"))
	expect(t, routes(g.set), "[44 default]")
	g.put(route, "rest", `{"carriers": ["a"]}`)
	expect(t, routes(g.set), "[44 any]")

	g = start(t, fileRoute("1"))
	g.put(route, "uk", routeFor("44"))
	expect(t, routes(g.set), "[1 44]")
}

func TestNewRouteGoesBeforeAWiderOneAndKeepsItsPlaceWhenTheFileChanges(t *testing.T) {
	g := start(t, fileRoute("447")+fileRoute(""))
	g.put(route, "uk", routeFor("44"))
	g.put(route, "us", routeFor("1"))
	g.put(route, "london", routeFor("4420"))
	expect(t, routes(g.set), "[447 4420 44 1 any]")
	expect(t, routes(g.withFile(fileRoute("33")+fileRoute("447")+fileRoute(""))), "[33 447 4420 44 1 any]")

	must(t, g.change(objects.Change{ID: id(route, "us"), Patch: true, Position: 1}, `{}`))
	g.put(route, "uk", routeFor("445"))
	must(t, g.remove(route, "london"))
	expect(t, routes(g.set), "[1 447 445 any]")
	expect(t, g.change(objects.Change{ID: id(route, "us"), Patch: true, Position: 5}, `{}`), "use 1 to 4")
	expect(t, g.remove(route, "2"), "read-only")
}

func TestWhatOthersNeedIsNotRemoved(t *testing.T) {
	g := start(t, "")
	g.put(carrier, "b", address)
	g.put(account, "acme", `{"password": "x", "numbers": ["1555"]}`)
	g.put(route, "its", `{"accounts": ["acme"], "carriers": ["b"]}`)
	expect(t, g.remove(carrier, "b"), `needed by route "its"`)
	expect(t, g.remove(account, "acme"), `needed by route "its"`)
	expect(t, g.change(objects.Change{ID: id(account, "aaa")}, `{"password": "x", "numbers": ["1555"]}`), "already gets")
	must(t, errors.Join(g.remove(route, "its"), g.remove(carrier, "b")))
	expect(t, len(g.set.Config.Carriers), "1")
}

func TestChangeMeetsItsPreconditions(t *testing.T) {
	g, acme := start(t, ""), id(account, "acme")
	expect(t, g.change(objects.Change{ID: acme, IfMatch: "*"}, login), objects.ErrStale.Error())
	expect(t, g.change(objects.Change{ID: acme, Patch: true}, login), objects.ErrNotFound.Error())
	must(t, g.change(objects.Change{ID: acme, IfNoneMatch: "*"}, login))
	expect(t, g.change(objects.Change{ID: acme, IfNoneMatch: "*"}, login), objects.ErrExists.Error())
	must(t, g.change(objects.Change{ID: acme, IfMatch: `"7", W/"1"`}, `{"rate": 1}`))
	expect(t, g.change(objects.Change{ID: acme, IfMatch: `"1"`, Remove: true}, ""), objects.ErrStale.Error())
	expect(t, g.change(objects.Change{ID: id(account, "app")}, login), "read-only")
	expect(t, g.change(objects.Change{ID: id(config.OperatorKind, "acme")}, login), "an account has the name")
	expect(t, g.change(objects.Change{ID: acme}, `{"sender": "`+strings.Repeat("x", objects.MaxSize)+`"}`), "200 KiB")
}

func TestRemovedAccountsNameGoesToNoNewcomer(t *testing.T) {
	g, acme := start(t, ""), id(account, "acme")
	g.put(account, "acme", login)
	must(t, g.remove(account, "acme"))
	expect(t, g.change(objects.Change{ID: acme}, login), "another account has had the name")
	expect(t, g.change(objects.Change{ID: id(account, "old"), HasPast: true}, login), "another account has had the name")

	inFile := g.withFile(settingstest.Account("acme", ""))
	expect(t, inFile.CheckReload(g.set), "taken by a removed account")
	if settings.New(inFile.Config).Account("acme") != nil {
		t.Error("at a start, the file's account has the name")
	}
	must(t, g.change(objects.Change{ID: acme, Remove: true, ToFile: true}, ""))
	must(t, g.withFile(settingstest.Account("acme", "")).CheckReload(g.set))
	must(t, g.change(objects.Change{ID: acme, ReuseName: true}, login))
}

func TestClashAtAStartLeavesAnAccountItsNameAndGivesTheFileTheOthers(t *testing.T) {
	g := start(t, "")
	g.put(account, "acme", `{"password": "x", "max_binds": 7}`)
	g.put(carrier, "b", address)
	set := g.withFile(settingstest.Account("acme", "") + settingstest.Carrier("b", ""))
	s := settings.New(set.Config)
	expect(t, []any{len(s.Accounts), s.Account("acme").Config.MaxBinds, len(s.Carriers), s.Carrier("b").Config.Address}, "[2 7 2 127.0.0.1:2776]")
	expect(t, set.Problem(id(account, "acme")), "the file's table is not used")
	expect(t, set.Problem(id(carrier, "b")), "is not used while the file has it")
	expect(t, set.CheckReload(set), "already taken")
}

func TestObjectThatDoesNotFitAFileIsReportedAndHoldsNoOtherChangeUp(t *testing.T) {
	g := start(t, settingstest.Carrier("b", ""))
	g.put(route, "uk", `{"carriers": ["b"]}`)
	without := g.withFile("")
	expect(t, without.CheckReload(g.set), `route "uk" was made at run time, and cannot be used with this file: there is no carrier "b"`)
	g.set = without
	expect(t, g.set.Problem(id(route, "uk")), `no carrier "b"`)
	must(t, g.withFile("").CheckReload(g.set))
	g.put(account, "acme", login)
	g.put(carrier, "b", address)
	expect(t, len(g.set.Problems()), "0")
}

func TestReloadKeepsThePriceListOfAStoredAccount(t *testing.T) {
	retail := settingstest.PriceList(t, "retail", "Country,Price\nGB,0.04\n")
	g := start(t, retail+settingstest.PriceList(t, "unused", "Country,Price\nGB,0.04\n"))
	g.put(account, "acme", `{"password": "x", "price_list": "retail"}`)
	must(t, g.withFile(retail).CheckReload(g.set))
	expect(t, g.withFile("").CheckReload(g.set), `there is no price list "retail"`)
}

func TestEarlierRevisionComesBackWithoutItsPassword(t *testing.T) {
	g, acme := start(t, ""), id(account, "acme")
	for i := range 25 {
		g.put(account, "acme", fmt.Sprintf(`{"password": "p%d", "max_binds": %[1]d}`, i+1))
	}
	g.put(account, "acme", `{"max_binds": 25}`) // which changes nothing
	must(t, g.remove(account, "acme"))
	all, err := objects.Revisions(g.documents, acme)
	must(t, err)
	expect(t, []int{len(all), all[0].Number}, "[20 26]")
	expect(t, g.change(objects.Change{ID: acme, Restore: 6}, ""), objects.ErrNoRevision.Error())
	expect(t, g.change(objects.Change{ID: acme, Restore: 26}, ""), "is the removal")
	must(t, g.change(objects.Change{ID: acme, Restore: 7}, ""))
	a := g.set.Config.Accounts[1]
	expect(t, []any{a.MaxBinds, string(a.Password)}, "[7 p25]")
}

func TestExportLoadsAgainWithTheSameRoutesAndNoSecret(t *testing.T) {
	g := start(t, "password = \"hunter2\"\n[elasticsearch]\naddresses = [\"http://127.0.0.1:9\"]\napi_key = \"hunter2\"\n")
	g.put(carrier, "b", address)
	g.put(account, "acme", `{"password": "$2a$04$`+strings.Repeat("a", 53)+`", "webhook": "https://acme.example/hunter2",
		"webhook_secret": "whsec_hunter2hunter2hunter2hunter2hunter2a"}`)
	g.put(route, "uk", `{"prefixes": ["44"], "carriers": [{"name": "b", "weight": 3}, "a"]}`)
	text, err := g.set.Export()
	must(t, err)
	if strings.Contains(text, "hunter2") || strings.Contains(text, `"secret"`) {
		t.Errorf("a secret is in:\n%s", text)
	}
	again := load(t, text)
	expect(t, routes(objects.New(again)), "[44 any]")
	expect(t, again.Config.Routes, "[{b 1 3} {a 1 1}]")
	expect(t, again.Config.Warnings, `account "acme": webhook_secret was left out`)
	for _, a := range again.Config.Accounts {
		if !a.Password.IsHash() || strings.Contains(string(a.WebhookSecret), "*") {
			t.Errorf("%s has no hash, or a key that all know", a.Name)
		}
	}
}
