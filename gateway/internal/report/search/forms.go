package search

import (
	"context"

	"github.com/smsgw/smsgw/index"
)

// Search finds the messages that match q, under whichever form of their numbers they were stored.
func (s *Service) Search(ctx context.Context, q index.Query) (all Result, err error) {
	for _, one := range s.EachForm(q) {
		found, err := s.search(ctx, one)
		if err != nil {
			return Result{}, err
		}
		all.Source = found.Source
		all.Page = mergeMessages(all.Page, found.Page, q.PageSize())
	}
	return all, nil
}

// EachForm returns q once for each form of its recipient and its sender. No message matches two of them.
func (s *Service) EachForm(q index.Query) (all []index.Query) {
	senders := s.forms(q.Account, q.From)
	for _, q.To = range s.forms(q.Account, q.To) {
		for _, q.From = range senders {
			all = append(all, q)
		}
	}
	return all
}

func (s *Service) forms(account, typed string) []string {
	if typed == "" {
		return []string{""}
	}
	forms := s.Settings().Handsets.CertainForms(account, typed)
	forms[0] = typed // whose key that is
	return forms
}
