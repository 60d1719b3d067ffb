// Package prices serves the price lists: those of the file, which can only be read, and those that are stored.
//
// Every node of a cluster has all the lists, so only a preview's usage is asked of the others.
package prices

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Routes holds what they need.
type Routes struct {
	Engine *engine.Engine
	Usage  *accounting.Routes
	Audit  *audit.Routes
	Log    *slog.Logger
}

// PriceList describes one list.
type PriceList struct {
	Name         string    `json:"name"`
	Source       string    `json:"source" enum:"file,api,missing" doc:"A missing list is named by an account or a carrier, and has yet to be stored."`
	Destinations int       `json:"destinations"`
	Accounts     []string  `json:"accounts" nullable:"false" doc:"Those that pay by it."`
	Carriers     []string  `json:"carriers" nullable:"false" doc:"Those that charge by it."`
	ETag         string    `json:"etag,omitempty"`
	ChangedAt    time.Time `json:"changed_at,omitzero"`
	ChangedBy    string    `json:"changed_by,omitempty"`
	Fault        string    `json:"fault,omitempty" doc:"Why a stored list has no prices."`
}

// The sources of a list.
const (
	FromFile = "file"
	FromAPI  = "api"
	Missing  = "missing"
)

// PriceLists is all of them, by name.
type PriceLists struct {
	Currency   string      `json:"currency"`
	PriceLists []PriceList `json:"price_lists" nullable:"false"`
}

// PriceListPage is a list with some of its prices.
type PriceListPage struct {
	PriceList
	PricePage
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	const one = "/v1/price-lists/{name}"
	huma.Register(api, huma.Operation{OperationID: "list-price-lists", Method: http.MethodGet, Path: "/v1/price-lists", Summary: "List the price lists"}, rt.list)
	huma.Register(api, huma.Operation{OperationID: "get-price-list", Method: http.MethodGet, Path: one, Summary: "Get a price list"}, rt.get)
	huma.Register(api, huma.Operation{OperationID: "export-price-list", Method: http.MethodGet, Path: one + "/prices.csv", Summary: "Export a price list as CSV"}, rt.export)
	huma.Register(api, huma.Operation{OperationID: "remove-price-list", Method: http.MethodDelete, Path: one, Summary: "Remove a price list that nothing uses"}, rt.remove)
	huma.Register(api, huma.Operation{
		OperationID: "put-price-list", Method: http.MethodPut, Path: one, Summary: "Store a price list from a sheet in CSV or XLSX, or see what that would change",
		MaxBodyBytes: sheet.MaxSize + 1, BodyReadTimeout: 2 * time.Minute, Middlewares: huma.Middlewares{adminsOnly(api)},
	}, rt.put)
	huma.Register(api, huma.Operation{
		OperationID: "get-account-prices", Method: http.MethodGet, Path: "/v1/accounts/{name}/prices", Summary: "Get the prices that an account pays",
	}, rt.accountPrices)
}

// adminsOnly refuses anyone else before a large body is read.
func adminsOnly(api huma.API) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		if err := access.RequireAdmin(ctx.Context()); err != nil {
			_ = huma.WriteErr(api, ctx, http.StatusForbidden, err.Error()) // the caller has gone
			return
		}
		next(ctx)
	}
}

// NameParameter is the name in a route's path.
type NameParameter struct {
	Name string `path:"name" maxLength:"64"`
}

func (rt *Routes) list(ctx context.Context, _ *struct{}) (*endpoint.Output[PriceLists], error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	}
	s := rt.Engine.Settings()
	all := PriceLists{Currency: s.Currency, PriceLists: []PriceList{}}
	used := usersOf(s)
	for name := range s.PriceListNames() {
		all.PriceLists = append(all.PriceLists, describe(s, name, used[name]))
	}
	slices.SortFunc(all.PriceLists, func(a, b PriceList) int { return cmp.Compare(a.Name, b.Name) })
	return &endpoint.Output[PriceLists]{Body: all}, nil
}

// users are the accounts and carriers that name a list.
type users struct{ accounts, carriers []string }

func usersOf(s *settings.Snapshot) map[string]users {
	byList := make(map[string]users)
	for _, a := range s.Accounts {
		u := byList[a.Config.PriceList]
		u.accounts = append(u.accounts, a.Name)
		byList[a.Config.PriceList] = u
	}
	for _, c := range s.Carriers {
		u := byList[c.Config.PriceList]
		u.carriers = append(u.carriers, c.Name)
		byList[c.Config.PriceList] = u
	}
	return byList
}

func describe(s *settings.Snapshot, name string, u users) PriceList {
	d := PriceList{Name: name, Source: Missing, Accounts: append([]string{}, u.accounts...), Carriers: append([]string{}, u.carriers...)}
	switch stored := s.StoredLists[name]; {
	case s.Config.HasPriceFile(name):
		d.Source = FromFile
	case stored != nil:
		d.Source = FromAPI
		d.ETag = etag(stored.Version)
		d.ChangedAt = stored.ChangedAt
		d.ChangedBy = stored.ChangedBy
		if stored.Fault != nil {
			d.Fault = stored.Fault.Error()
		}
	}
	for range pricedHistories(s.PriceList(name).Entries(), time.Now()) {
		d.Destinations++
	}
	return d
}

func etag(version string) string { return `"` + version + `"` }

// find returns a list for an operator.
func find(ctx context.Context, s *settings.Snapshot, name string) (*price.List, error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	}
	if !s.Config.HasPriceFile(name) && s.StoredLists[name] == nil {
		return nil, errNoList()
	}
	return s.PriceList(name), nil
}

func errNoList() error { return huma.Error404NotFound("there is no price list of this name") }

type pageOutput struct {
	ETag string `header:"ETag"`
	Body PriceListPage
}

func (rt *Routes) get(ctx context.Context, in *struct {
	NameParameter
	PageParameters
}) (*pageOutput, error) {
	s := rt.Engine.Settings()
	list, err := find(ctx, s, in.Name)
	if err != nil {
		return nil, err
	}
	page := PriceListPage{PriceList: describe(s, in.Name, usersOf(s)[in.Name]), PricePage: in.page(list, s.Currency, time.Now())}
	return &pageOutput{ETag: page.ETag, Body: page}, nil
}

func (rt *Routes) export(ctx context.Context, in *NameParameter) (*huma.StreamResponse, error) {
	s := rt.Engine.Settings()
	list, err := find(ctx, s, in.Name)
	if err != nil {
		return nil, err
	}
	return endpoint.CSV("prices.csv", func(write func(...string) error) error { return writeSheet(write, list, s.Currency, time.Now()) }), nil
}

func (rt *Routes) accountPrices(ctx context.Context, in *struct {
	NameParameter
	PageParameters
}) (*endpoint.Output[PricePage], error) {
	own, err := access.Scope(ctx)
	if err != nil {
		return nil, err
	}
	s := rt.Engine.Settings()
	a := s.Account(in.Name)
	switch {
	case own != "" && own != in.Name:
		return nil, huma.Error403Forbidden("an account can see only its own prices")
	case a == nil:
		return nil, huma.Error404NotFound("there is no account of this name")
	case a.Prices == nil:
		return &endpoint.Output[PricePage]{Body: PricePage{Currency: s.Currency, Prices: []Price{}}}, nil
	default:
		return &endpoint.Output[PricePage]{Body: in.page(a.Prices, s.Currency, time.Now())}, nil
	}
}
