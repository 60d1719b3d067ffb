package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/report/unmatched"
	"github.com/smsgw/smsgw/index"
)

// maxSuspects bounds the messages that are looked at under one id or handset.
const maxSuspects = 10

// UnmatchedReceipt is a receipt that found no message.
type UnmatchedReceipt struct {
	ID        string    `json:"id" doc:"Its own, for /v1/messages."`
	At        time.Time `json:"at"`
	Carrier   string    `json:"carrier"`
	CarrierID string    `json:"carrier_id,omitempty"`
	Handset   string    `json:"handset,omitempty"`
	State     string    `json:"state,omitempty" doc:"What it reports."`
	Raw       string    `json:"raw,omitempty"`
	unmatched.Diagnosis
}

// Unmatched is one page of the list.
type Unmatched struct {
	Receipts []UnmatchedReceipt `json:"receipts" nullable:"false"`
	Cursor   string             `json:"cursor,omitempty" doc:"Present when there may be more."`
	Partial
}

type unmatchedInput struct {
	Carrier string `query:"carrier" maxLength:"64"`
	Parked  bool   `query:"parked" doc:"List those that are still being looked up, as each is for about a minute."`
	Paging
}

func (a *API) addUnmatched(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-unmatched", Method: http.MethodGet, Path: "/v1/unmatched",
		Summary: "List receipts that found no message, newest first, with the likely cause (operators only)",
	}, a.listUnmatched)
}

func (a *API) listUnmatched(ctx context.Context, in *unmatchedInput) (*struct{ Body Unmatched }, error) {
	if err := operator(ctx); err != nil {
		return nil, err
	} else if a.spans() {
		list, err := a.unmatchedAll(ctx, in.Limit)
		return &struct{ Body Unmatched }{list}, err
	}
	found, err := a.strays(ctx, in)
	if err != nil {
		return nil, err
	}
	causes, err := a.diagnose(ctx, found.Strays)
	list := Unmatched{Receipts: []UnmatchedReceipt{}, Cursor: found.Cursor}
	for i, cause := range causes {
		found.Strays[i].Diagnosis = cause
		list.Receipts = append(list.Receipts, found.Strays[i].UnmatchedReceipt)
	}
	return &struct{ Body Unmatched }{list}, err
}

// strays returns a page of this journal's receipts, without their causes.
func (a *API) strays(ctx context.Context, in *unmatchedInput) (strays, error) {
	cursor, err := readID("cursor", in.Cursor)
	if err != nil {
		return strays{}, err
	}
	q := index.Query{State: timeline.Unmatched, Carrier: in.Carrier, Limit: in.Limit, Cursor: cursor}
	if in.Parked {
		q.State = timeline.Parked
	}
	page, err := a.Search.Local.Search(ctx, q)
	list := strays{Cursor: page.Cursor.OrNone()}
	for _, m := range page.Messages {
		log, logErr := a.Search.Local.Source.Log(parseID(m.ID))
		if err = cmp.Or(err, logErr); log == nil {
			continue // it has been purged meanwhile
		}
		parked, closed := m.Timeline[0], m.Timeline[len(m.Timeline)-1]
		if hidesText(ctx) {
			parked.Raw = parked.Raw[:timeline.ReceiptFields([]byte(parked.Raw))]
		}
		shown := UnmatchedReceipt{ID: m.ID, At: m.AcceptedAt, Carrier: m.Carrier, CarrierID: parked.CarrierID, Handset: m.To, State: parked.State, Raw: parked.Raw}
		list.Strays = append(list.Strays, stray{shown, log, cmp.Or(closed.Reason, parked.Reason)})
	}
	if err != nil {
		return strays{}, a.internal(ctx, err)
	}
	return list, nil
}

// diagnose gives each receipt's likely cause, as far as this journal's messages show it.
func (a *API) diagnose(ctx context.Context, list []stray) (causes []unmatched.Diagnosis, err error) {
	look := inquiry{API: a, doubted: make(map[timeline.ID]bool)}
	for _, s := range list {
		receipt := &timeline.Message{ID: parseID(s.ID)}
		if err := receipt.Fold(s.Log); err != nil {
			return nil, a.internal(ctx, err)
		}
		history := unmatched.History{
			Config: a.Engine.Config(), InDoubt: func(id timeline.ID) bool { return look.doubted[id] },
			WithID: func(key string) []*timeline.Message { return look.search(ctx, index.Query{CarrierID: key}) },
			ToHandset: func(number string) []*timeline.Message {
				if timeline.AddressKey(number) == "" {
					return nil
				}
				return look.search(ctx, index.Query{To: number, Cursor: receipt.ID})
			},
		}
		causes = append(causes, history.Diagnose(receipt, s.Reason))
	}
	if look.err != nil {
		return nil, a.internal(ctx, look.err)
	}
	return causes, nil
}

// An inquiry loads messages, and keeps its first error for the end.
type inquiry struct {
	*API
	doubted map[timeline.ID]bool
	err     error
}

// inspect returns nil for a message that has been purged meanwhile.
func (l *inquiry) inspect(id string) *timeline.Message {
	m, err := l.Engine.Inspect("", parseID(id))
	if err == nil {
		return m
	}
	if !errors.Is(err, engine.ErrNotFound) {
		l.err = cmp.Or(l.err, err)
	}
	return nil
}

func (l *inquiry) search(ctx context.Context, q index.Query) (found []*timeline.Message) {
	q.Limit = maxSuspects
	page, err := l.Search.Local.Search(ctx, q)
	l.err = cmp.Or(l.err, err)
	for _, shown := range page.Messages {
		if m := l.inspect(shown.ID); m != nil {
			l.doubted[m.ID] = slices.ContainsFunc(shown.Timeline, func(e index.Event) bool { return e.Event == timeline.KindInDoubt.String() })
			found = append(found, m)
		}
	}
	return found
}
