package prices

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// maxTries is how often a sheet is applied anew because another change to its list came first.
const maxTries = 10

type putInput struct {
	NameParameter
	DryRun  bool   `query:"dry_run" doc:"Only show what would change."`
	Partial bool   `query:"partial" doc:"The sheet has only changes, so what it leaves out keeps its price."`
	From    string `query:"from" maxLength:"64" doc:"Put the whole sheet off until this day, as 2027-03-01 in UTC, or this time in RFC 3339."`

	Tab         string `query:"tab" maxLength:"64" doc:"The worksheet of an XLSX file, if several have prices."`
	PriceColumn string `query:"price_column" maxLength:"120" doc:"The name of the column to take, if several have prices."`
	Unit        string `query:"unit" enum:"whole,cents" doc:"What the prices are in, if the sheet does not make it clear."`
	Decimal     string `query:"decimal" enum:"point,comma" doc:"The decimal mark, which decides what 1,250 is."`
	DateOrder   string `query:"date_order" enum:"dmy,mdy" doc:"Decides what 01/02/2027 is."`

	Replaces string `query:"replaces" maxLength:"64" doc:"From a dry run. The answer is 412 if the list has changed since."`
	IfMatch  string `header:"If-Match"`
	RawBody  []byte `contentType:"application/octet-stream"`
}

type putOutput struct {
	Status int
	ETag   string `header:"ETag"`
	Body   PriceListUpdate
}

// noVersion stands in [PriceListUpdate.Replaces] for a list that is new.
const noVersion = "none"

func (rt *Routes) put(ctx context.Context, in *putInput) (*putOutput, error) {
	s := rt.Engine.Settings()
	if !config.IsPriceListName(in.Name) {
		return nil, problem.Invalid("path.name", "use a name of up to 64 characters, without spaces or colons")
	}
	if s.Config.HasPriceFile(in.Name) {
		return nil, errInFile()
	}
	from, err := in.start()
	if err != nil {
		return nil, err
	}
	read, err := sheet.Read(in.RawBody, sheet.Options{
		Currency: s.Currency, Tab: in.Tab, PriceColumn: in.PriceColumn, Unit: in.Unit, Decimal: in.Decimal, DateOrder: in.DateOrder,
	})
	if err != nil {
		return nil, refuseSheet(err)
	}
	update := price.Update{Entries: read.Entries, Before: read.Before, Partial: in.Partial, From: from}
	out, err := rt.apply(ctx, in, update)
	for tries := 1; errors.Is(err, pricelists.ErrOvertaken) && tries < maxTries; tries++ {
		out, err = rt.apply(ctx, in, update)
	}
	if err != nil {
		return nil, rt.failure(ctx, err)
	}
	if !in.DryRun {
		rt.audit(ctx, out)
	}
	out.Body.Column = read.Column
	out.Body.Warnings = slices.Concat(read.Warnings, out.Body.Warnings)
	return out, nil
}

// audit adds to the request's record how many prices it has changed.
func (rt *Routes) audit(ctx context.Context, out *putOutput) {
	u := &out.Body
	record, err := rt.Audit.Ensure(ctx, access.User(ctx).Operator.Name, "store the price list "+u.Name)
	if err != nil {
		rt.Log.Error("the change of a price list was not audited", "list", u.Name, "error", err)
		return
	}
	before := u.Destinations - u.Added.Count + u.Removed.Count
	after := fmt.Sprintf("%d (%d up, %d down, %d added, %d removed)", u.Destinations, u.Rises.Count, u.Falls.Count, u.Added.Count, u.Removed.Count)
	rt.Audit.Changed(ctx, record, out.Status, []config.Difference{{Key: "prices", From: strconv.Itoa(before), To: after}})
}

// start returns the time of the parameter from, in Unix seconds, or zero.
func (in *putInput) start() (int64, error) {
	if in.From == "" {
		return 0, nil
	}
	for _, layout := range [...]string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, in.From); err == nil {
			return max(0, at.Unix()), nil
		}
	}
	return 0, problem.Invalid("query.from", "write a day as 2027-03-01, or a time as 2027-03-01T12:00:00Z")
}

func refuseSheet(err error) error {
	var details []error
	for line := range strings.SplitSeq(err.Error(), "\n") {
		details = append(details, &huma.ErrorDetail{Location: "body", Message: line})
	}
	return huma.Error422UnprocessableEntity("the sheet was refused, and nothing has changed: "+strings.ReplaceAll(err.Error(), "\n", "; "), details...)
}

// apply works out what an update makes of the list as it is now and, unless it is a dry run, stores that.
func (rt *Routes) apply(ctx context.Context, in *putInput, u price.Update) (*putOutput, error) {
	if err := rt.Engine.Shared.CatchUp(ctx); err != nil {
		return nil, problem.Unavailable("the latest price lists cannot be read at present; try again shortly")
	}
	s := rt.Engine.Settings()
	now := time.Now()
	old := s.StoredLists.Get(rt.Engine.Shared.Documents(), in.Name)
	out := &putOutput{Status: http.StatusOK, Body: PriceListUpdate{Name: in.Name, Currency: s.Currency, DryRun: in.DryRun}}
	if old == nil {
		old = &pricelists.Stored{List: price.NewList(in.Name, nil)}
		out.Body.Created = true
	}
	out.Body.Replaces = old.Version
	if old.Version == "" {
		out.Body.Replaces = noVersion
	}
	if !satisfies(in.IfMatch, old.Version) || (in.Replaces != "" && in.Replaces != out.Body.Replaces) {
		return nil, errStale()
	}
	next := price.NewList(in.Name, u.Apply(old.List.Entries(), now))
	if len(next.Entries()) == 0 {
		return nil, refuseSheet(errors.New("all of its prices have ended or are withdrawn, so the list would be empty"))
	}
	rt.preview(ctx, &out.Body, s, old.List, next, now)
	if in.DryRun {
		return out, nil
	}
	replacement := pricelists.Replacement{Name: in.Name, Entries: next.Entries(), Replaces: old.Version, By: access.User(ctx).Operator.Name, At: now}
	version, err := replacement.Store(func(decide func(*shared.Documents) ([]shared.Document, error)) error {
		return rt.Engine.Shared.Edit(ctx, decide)
	})
	out.ETag = etag(version)
	if out.Body.Created {
		out.Status = http.StatusCreated
	}
	return out, err
}

// satisfies reports whether a list's version, or "" for no list, meets an If-Match header.
func satisfies(ifMatch, version string) bool {
	return ifMatch == "" || (version != "" && (ifMatch == "*" || strings.Contains(ifMatch, etag(version))))
}

func (rt *Routes) remove(ctx context.Context, in *struct {
	NameParameter
	IfMatch string `header:"If-Match"`
}) (*struct{}, error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	}
	err := rt.Engine.Shared.Edit(ctx, func(d *shared.Documents) ([]shared.Document, error) {
		s := rt.Engine.Settings()
		stored := s.StoredLists.Get(d, in.Name)
		inFile := s.Config.HasPriceFile(in.Name)
		switch {
		case stored == nil && inFile:
			return nil, errInFile()
		case stored == nil:
			return nil, errNoList()
		case !satisfies(in.IfMatch, stored.Version):
			return nil, errStale()
		}
		if user := firstUser(s, d, in.Name); user != "" && !inFile { // the file's list hides a stored one
			return nil, huma.Error409Conflict(user + " uses this price list; give it another first")
		}
		return pricelists.Remove(d, in.Name, time.Now()), nil
	})
	if err != nil {
		return nil, rt.failure(ctx, err)
	}
	return nil, nil
}

// firstUser names an account or a carrier that has the list by the documents d, which may be newer than the snapshot.
func firstUser(s *settings.Snapshot, d *shared.Documents, name string) string {
	c := s.Objects.With(s.Objects.File, d).Config
	for i := range c.Accounts {
		if c.Accounts[i].PriceList == name {
			return fmt.Sprintf("account %q", c.Accounts[i].Name)
		}
	}
	for i := range c.Carriers {
		if c.Carriers[i].PriceList == name {
			return fmt.Sprintf("carrier %q", c.Carriers[i].Name)
		}
	}
	return ""
}

func errInFile() error {
	return huma.Error409Conflict("this price list is read from a file; change that file, and reload")
}

func errStale() error {
	return huma.Error412PreconditionFailed("the price list has changed since you looked at it; look again, and repeat the change")
}

func (rt *Routes) failure(ctx context.Context, err error) error {
	switch _, isAnswer := errors.AsType[huma.StatusError](err); {
	case isAnswer:
		return err
	case errors.Is(err, pricelists.ErrOvertaken), errors.Is(err, pricelists.ErrTooMany), errors.Is(err, shared.ErrOldFormat):
		return huma.Error409Conflict(err.Error())
	default:
		return problem.FromError(ctx, rt.Log, err)
	}
}
