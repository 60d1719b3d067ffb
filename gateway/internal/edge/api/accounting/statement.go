package accounting

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// spendingPath is where another node asks for this journal's part of a statement.
const spendingPath = "/peer/spending"

// Statement accounts for an account's balance over some days: opening_balance + credited − charged + refunded = closing_balance.
// Each amount is on the day that it was added, charged or refunded, so the statement of days that are over never changes.
type Statement struct {
	Account  string `json:"account"`
	Currency string `json:"currency"`
	From     string `json:"from"`
	To       string `json:"to"`
	Zone     string `json:"zone"`

	OpeningBalance price.Amount `json:"opening_balance"`
	Credited       price.Amount `json:"credited" doc:"The sum of the credits and corrections."`
	Charged        price.Amount `json:"charged" doc:"The sum of the charges."`
	Refunded       price.Amount `json:"refunded" doc:"The sum of the refunds."`
	ClosingBalance price.Amount `json:"closing_balance"`

	Credits []Credit        `json:"credits" nullable:"false" doc:"Oldest first."`
	Charges []CountryAmount `json:"charges" nullable:"false"`
	Refunds []CountryAmount `json:"refunds" nullable:"false"`
}

// CountryAmount is what was charged or refunded for parts to one country.
type CountryAmount struct {
	Country string       `json:"country" doc:"An ISO code, or empty for numbers that are in no country."`
	Parts   int64        `json:"parts"`
	Amount  price.Amount `json:"amount"`
}

// spending is one journal's part of a statement.
type spending struct {
	Before  price.Amount   `json:"before"` // charges less refunds, up to the first day
	Charges countryAmounts `json:"charges"`
	Refunds countryAmounts `json:"refunds"`
}

type countryAmounts map[string]CountryAmount

func (all countryAmounts) add(more CountryAmount) {
	if more.Amount != 0 {
		sum := all[more.Country]
		all[more.Country] = CountryAmount{Country: more.Country, Parts: sum.Parts + more.Parts, Amount: sum.Amount + more.Amount}
	}
}

func (all countryAmounts) sorted() (lines []CountryAmount, total price.Amount) {
	lines = []CountryAmount{}
	for _, country := range slices.Sorted(maps.Keys(all)) {
		lines = append(lines, all[country])
		total += all[country].Amount
	}
	return lines, total
}

type statementInput struct {
	AccountPath
	PeriodParameters
}

type spendingInput struct {
	Account string `query:"account"`
	PeriodParameters
}

func (rt *Routes) registerStatement(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-statement", Method: http.MethodGet, Path: "/v1/accounts/{name}/statement", Summary: "Get an account's statement for some days",
	}, func(ctx context.Context, in *statementInput) (*endpoint.Output[Statement], error) {
		s, err := rt.statement(ctx, in)
		return &endpoint.Output[Statement]{Body: s}, err
	})
	huma.Register(api, huma.Operation{
		OperationID: "export-statement", Method: http.MethodGet, Path: "/v1/accounts/{name}/statement.csv", Summary: "Export a statement as CSV",
	}, func(ctx context.Context, in *statementInput) (*huma.StreamResponse, error) {
		s, err := rt.statement(ctx, in)
		return endpoint.CSV("statement.csv", endpoint.ForExport(ctx, s).rows), err
	})
	if rt.Peers.Asked {
		peer.Register(api, http.MethodGet, spendingPath, func(ctx context.Context, in *spendingInput) (spending, error) {
			p, err := in.read()
			if err != nil {
				return spending{}, err
			}
			return rt.spendingHere(ctx, in.Account, p)
		})
	}
}

func (rt *Routes) statement(ctx context.Context, in *statementInput) (Statement, error) {
	if err := rt.mayRead(ctx, in.Name); err != nil {
		return Statement{}, err
	}
	p, err := in.read()
	if err != nil {
		return Statement{}, err
	}
	journals, err := rt.spendingEverywhere(ctx, in.Name, p)
	if err != nil {
		return Statement{}, err
	}
	s := Statement{Account: in.Name, Currency: rt.Engine.Settings().Currency, From: p.from, To: p.to, Zone: p.zone.String()}
	s.addSpending(journals)
	if err := rt.addCredits(ctx, &s, p); err != nil {
		return Statement{}, err
	}
	s.ClosingBalance = s.OpeningBalance + s.Credited - s.Charged + s.Refunded
	return s, nil
}

func (rt *Routes) spendingEverywhere(ctx context.Context, account string, p *period) ([]spending, error) {
	if !rt.Peers.Spans() {
		here, err := rt.spendingHere(ctx, account, p)
		return []spending{here}, err
	}
	c := peer.Call{Method: http.MethodGet, Path: spendingPath}.With("account", account).With("from", p.from).With("to", p.to).With("zone", p.zone.String())
	g, err := peer.GatherAll[spending](ctx, rt.Peers, c)
	return g.Answers, err
}

// spendingHere works back from what the account has spent by now, so it reads nothing from before the period.
func (rt *Routes) spendingHere(ctx context.Context, account string, p *period) (spending, error) {
	here := spending{Charges: make(countryAmounts), Refunds: make(countryAmounts)}
	var since price.Amount
	spent, err := ledger.SpentSince(ctx, rt.DB, account, p.earliest, func(key store.UsageKey, u *store.Usage) {
		day := p.dayOf(key.Slot)
		if day >= p.from {
			since += price.Amount(u[store.Charged] - u[store.Refunded])
		}
		if p.has(day) {
			here.Charges.add(CountryAmount{Country: key.Country, Parts: u[store.ChargedParts], Amount: price.Amount(u[store.Charged])})
			here.Refunds.add(CountryAmount{Country: key.Country, Parts: u[store.RefundedParts], Amount: price.Amount(u[store.Refunded])})
		}
	})
	if err != nil {
		return here, problem.Internal(ctx, rt.Log, err)
	}
	here.Before = spent - since
	return here, nil
}

func (s *Statement) addSpending(journals []spending) {
	charges := make(countryAmounts)
	refunds := make(countryAmounts)
	for _, j := range journals {
		s.OpeningBalance -= j.Before
		for _, line := range j.Charges {
			charges.add(line)
		}
		for _, line := range j.Refunds {
			refunds.add(line)
		}
	}
	s.Charges, s.Charged = charges.sorted()
	s.Refunds, s.Refunded = refunds.sorted()
}

func (rt *Routes) addCredits(ctx context.Context, s *Statement, p *period) error {
	if err := rt.Engine.Shared.CatchUp(ctx); err != nil {
		return problem.Unavailable("the account's credits cannot be read at present; try again shortly")
	}
	s.Credits = []Credit{}
	for e, err := range credit.Entries(rt.Engine.Shared.Documents(), s.Account, 0) {
		if err != nil {
			return problem.Internal(ctx, rt.Log, err)
		}
		if day := p.dayAt(e.At); day < p.from {
			s.OpeningBalance += e.Amount
		} else if p.has(day) {
			s.Credited += e.Amount
			s.Credits = append(s.Credits, showCredit(ctx, e))
		}
	}
	slices.Reverse(s.Credits)
	return nil
}

// rows writes amounts by their effect on the balance, so that those above the last row add up to it.
func (s Statement) rows(write func(...string) error) error {
	p, err := (&PeriodParameters{From: s.From, To: s.To, Zone: s.Zone}).read()
	if err != nil {
		return err
	}
	err = write("item", "day", "country", "parts", "amount", "currency", "note")
	row := func(item, day, country, parts string, amount price.Amount, note string) {
		err = cmp.Or(err, write(item, day, country, parts, amount.String(), s.Currency, note))
	}
	row("opening_balance", s.From, "", "", s.OpeningBalance, "")
	for _, c := range s.Credits {
		row(c.Kind(), p.dayAt(c.At), "", "", c.Amount, c.Note)
	}
	for _, line := range s.Charges {
		row("charge", "", line.Country, strconv.FormatInt(line.Parts, 10), -line.Amount, "")
	}
	for _, line := range s.Refunds {
		row("refund", "", line.Country, strconv.FormatInt(line.Parts, 10), line.Amount, "")
	}
	row("closing_balance", s.To, "", "", s.ClosingBalance, "")
	return err
}

// Kind returns "credit" or "correction".
func (c Credit) Kind() string {
	if c.Amount < 0 {
		return "correction"
	}
	return "credit"
}
