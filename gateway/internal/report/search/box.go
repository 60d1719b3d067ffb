package search

import (
	"context"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// Among says what the search box may look through, beside what every caller sees.
type Among struct{ Words, CarrierIDs bool }

// readings returns q narrowed in each exact way that something typed can be meant: as our id,
// a recipient, a sender, a carrier's id or a reference. A field that q has already is left alone.
func readings(q index.Query, typed string, among Among) (all []index.Query) {
	with := func(free bool, set func(*index.Query)) {
		if narrowed := q; free {
			set(&narrowed)
			all = append(all, narrowed)
		}
	}
	id, _, isID := timeline.ParseID(typed)
	with(isID, func(q *index.Query) { q.ID = id })
	with(isID && q.Group == 0, func(q *index.Query) { q.Group = id })
	for _, side := range []struct {
		has string
		set func(*index.Query)
	}{{q.To, func(q *index.Query) { q.To = typed }}, {q.From, func(q *index.Query) { q.From = typed }}} {
		with(side.has == "" || timeline.AddressKey(side.has) == timeline.AddressKey(typed), side.set)
	}
	with(among.CarrierIDs && q.CarrierID == "" && !strings.Contains(typed, " "), func(q *index.Query) { q.CarrierID = typed })
	with(q.Reference == "", func(q *index.Query) { q.Reference = typed })
	return all
}

// Box serves the one search box. Words of the text need a scan, so they are
// looked for only if nothing matches exactly.
func (s *Service) Box(ctx context.Context, q index.Query, typed string, among Among) (Result, error) {
	if typed == "" {
		return s.Search(ctx, q)
	}
	var all Result
	for _, reading := range readings(q, typed, among) {
		found, err := s.Search(ctx, reading)
		if err != nil {
			return Result{}, err
		}
		all.Source, all.Page = found.Source, mergeMessages(all.Page, found.Page, q.PageSize())
	}
	if q.Words = index.Words(typed); len(all.Messages) > 0 || all.Cursor != 0 || !among.Words || q.Words == nil {
		return all, nil
	}
	return s.Search(ctx, q)
}
