package search

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// Search finds the messages that match any of the queries, which must have one limit and one cursor. It finds them under
// whichever form of their numbers they were stored, and by a carrier's id as either the response or a receipt had it.
func (s *Service) Search(ctx context.Context, queries ...index.Query) (all Result, err error) {
	for _, q := range queries {
		typed := timeline.CarrierKey(q.CarrierID)
		for _, q.CarrierID = range carrierIDForms(q.CarrierID) {
			for _, one := range s.EachForm(q) {
				found, err := s.search(ctx, one)
				if err != nil {
					return Result{}, err
				}
				if timeline.CarrierKey(one.CarrierID) != typed {
					found.Messages = slices.DeleteFunc(found.Messages, func(m index.Message) bool { return !receiptNames(&m, typed) })
				}
				all.Source = found.Source
				all.Page = mergeMessages(all.Page, found.Page, q.PageSize())
			}
		}
	}
	return all, nil
}

// carrierIDForms returns what a response may have had, if a receipt has this id.
func carrierIDForms(typed string) []string {
	if typed == "" {
		return []string{""}
	}
	matcher := correlate.Matcher{Dialect: new(correlate.Dialect)}
	return matcher.Keys(&correlate.Receipt{TextID: typed})
}

// receiptNames reports whether one of a message's receipts has an id, in its text or in a TLV.
func receiptNames(m *index.Message, key string) bool {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, e := range m.Timeline {
		tlvs, _ := hex.DecodeString(e.RawTLVs) // we encoded it
		for word := range strings.FieldsFuncSeq(e.Raw+" "+string(tlvs), separates) {
			if timeline.CarrierKey(word) == key {
				return true
			}
		}
	}
	return false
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
