package accounting

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// maxNote is in characters.
const maxNote = 200

// CreditRequest adds credit to an account, or corrects it.
type CreditRequest struct {
	Amount string `json:"amount" doc:"A decimal number in quotes, with up to six decimals. A negative one is a correction."`
	Note   string `json:"note,omitempty" doc:"Up to 200 characters, such as an invoice's number. The account sees it."`
}

// Credit is a credit or, if its amount is negative, a correction.
type Credit struct {
	Number int          `json:"number" doc:"Counts from 1 for each account."`
	At     time.Time    `json:"at"`
	Amount price.Amount `json:"amount"`
	Note   string       `json:"note,omitempty"`
	By     string       `json:"by,omitempty" doc:"The operator who made it. An account is not told."`
}

// CreditMade is the answer to a [CreditRequest].
type CreditMade struct {
	Credit
	Balance  *price.Amount `json:"balance,omitempty" doc:"As it is now. It is left out while a part of the cluster does not answer."`
	Currency string        `json:"currency"`
}

// Credits is one page of an account's credits and corrections.
type Credits struct {
	Credits  []Credit `json:"credits" nullable:"false" doc:"Newest first."`
	Currency string   `json:"currency"`
	Cursor   string   `json:"cursor,omitempty" doc:"Present when there are more."`
}

// AccountPath is the account that a route is about.
type AccountPath struct {
	Name string `path:"name" maxLength:"64"`
}

type addCreditInput struct {
	AccountPath
	Key     string `header:"Idempotency-Key" maxLength:"255" doc:"A request that repeats this key adds nothing, and gets the first one's answer."`
	RawBody []byte
}

type addCreditOutput struct {
	Replayed string `header:"Idempotent-Replayed"`
	Body     CreditMade
}

func (rt *Routes) registerCredits(api huma.API) {
	const path = "/v1/accounts/{name}/credits"
	endpoint.RegisterWithBody[CreditRequest](api, huma.Operation{
		OperationID: "add-credit", Method: http.MethodPost, Path: path, Summary: "Add credit to an account, or correct it (admins only)",
	}, rt.addCredit)
	huma.Register(api, huma.Operation{
		OperationID: "list-credits", Method: http.MethodGet, Path: path, Summary: "List an account's credits and corrections",
	}, rt.listCredits)
}

func errNoAccount() error { return huma.Error404NotFound("there is no account with this name") }

// mayRead lets in an operator, and the account itself. What a removed account has paid or owes can still be read.
func (rt *Routes) mayRead(ctx context.Context, name string) error {
	own, err := access.Scope(ctx)
	switch {
	case err != nil:
		return err
	case own != "" && own != name:
		return huma.Error403Forbidden("an account can see only its own money")
	case !rt.Engine.Knows(shared.Account(name)) && !credit.Knows(rt.Engine.Shared.Documents(), name):
		return errNoAccount()
	}
	return nil
}

func (rt *Routes) addCredit(ctx context.Context, in *addCreditInput) (*addCreditOutput, error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	}
	a := rt.Engine.Settings().Account(in.Name)
	if a == nil {
		return nil, errNoAccount()
	}
	entry, err := readEntry(in.RawBody)
	if err != nil {
		return nil, err
	}
	entry.By = access.User(ctx).Operator.Name
	made, repeated, err := rt.Engine.Credit.Add(ctx, a, entry, in.Key)
	if err != nil {
		return nil, rt.creditProblem(ctx, err)
	}
	out := &addCreditOutput{Body: CreditMade{Credit: showCredit(ctx, made), Currency: rt.Engine.Settings().Currency}}
	change := fmt.Sprintf("entry %d: a %s of %v", made.Number, out.Body.Kind(), made.Amount)
	if repeated {
		out.Replayed = "true"
		change = fmt.Sprintf("nothing, since it repeats entry %d", made.Number)
	}
	rt.Audit.Describe(ctx, http.StatusOK, change)
	if b, err := rt.Engine.Credit.Balance(ctx, a.Name); err == nil { // the entry stands either way
		out.Body.Balance = new(b.Amount())
	}
	return out, nil
}

func readEntry(body []byte) (entry credit.Entry, err error) {
	asked, refused := request.Parse[CreditRequest](body)
	if refused != nil {
		return entry, problem.FromRefusal(refused)
	}
	entry.Note = strings.TrimSpace(asked.Note)
	entry.Amount, err = price.Parse(strings.TrimSpace(asked.Amount))
	switch {
	case err != nil:
		return entry, problem.Invalid("body.amount", err.Error())
	case entry.Amount == 0:
		return entry, problem.Invalid("body.amount", "it is zero; give an amount to add, or a negative one to correct")
	case utf8.RuneCountInString(entry.Note) > maxNote:
		return entry, problem.Invalid("body.note", "it is longer than 200 characters")
	}
	return entry, nil
}

func (rt *Routes) creditProblem(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, credit.ErrOverdraws):
		return problem.Invalid("body.amount", credit.ErrOverdraws.Error())
	case errors.Is(err, credit.ErrTooMuch):
		return problem.Invalid("body.amount", credit.ErrTooMuch.Error())
	case errors.Is(err, credit.ErrIncomplete):
		rt.Log.Info("a balance cannot be told at present", "reason", err)
		return problem.Unavailable(credit.ErrIncomplete.Error() + "; try again shortly")
	default:
		return problem.FromEdit(ctx, rt.Log, err)
	}
}

func showCredit(ctx context.Context, e credit.Entry) Credit {
	shown := Credit{Number: e.Number, At: e.At, Amount: e.Amount, Note: e.Note}
	if access.User(ctx).Operator != nil {
		shown.By = e.By
	}
	return shown
}

func (rt *Routes) listCredits(ctx context.Context, in *struct {
	AccountPath
	endpoint.Paging
}) (*endpoint.Output[Credits], error) {
	if err := rt.mayRead(ctx, in.Name); err != nil {
		return nil, err
	}
	before, err := strconv.Atoi(in.Cursor)
	if in.Cursor != "" && (err != nil || before < 1) {
		return nil, problem.Invalid("query.cursor", "this is not a cursor that the gateway gave")
	}
	page := Credits{Credits: []Credit{}, Currency: rt.Engine.Settings().Currency}
	for e, err := range credit.Entries(rt.Engine.Shared.Documents(), in.Name, before) {
		if err != nil {
			return nil, problem.Internal(ctx, rt.Log, err)
		}
		if len(page.Credits) == in.Limit {
			page.Cursor = strconv.Itoa(e.Number + 1)
			break
		}
		page.Credits = append(page.Credits, showCredit(ctx, e))
	}
	return &endpoint.Output[Credits]{Body: page}, nil
}
