// Package search serves queries from the local store or from Elasticsearch, and keeps Elasticsearch fed.
//
// Neither is on the delivery path. The exporter works from a list of changed
// messages in the store, which retention spares, so an outage holds nothing up and
// loses nothing while the disk has room. Until it is over, searches are answered locally.
// An index that takes no writes holds up only its own changes, which stay in that list.
package search

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// remoteTimeout is how long Elasticsearch may take before the local store answers instead.
const remoteTimeout = 3 * time.Second

// Service answers for messages wherever they are.
type Service struct {
	Local    *local.Index
	Exporter *Exporter // nil without Elasticsearch
	// Settings say which forms of a number are one handset.
	Settings func() *settings.Snapshot
}

// Result is a page, and the back end that gave it.
type Result struct {
	index.Page
	Source string
}

// search asks Elasticsearch if it is configured and well, and otherwise the local store.
func (s *Service) search(ctx context.Context, q index.Query) (Result, error) {
	if s.Exporter != nil && s.Exporter.Healthy() {
		if page, err := s.remote(ctx, q); err == nil {
			return Result{page, "elasticsearch"}, nil
		} else if ctx.Err() == nil {
			s.Exporter.failed(err)
		}
	}
	page, err := s.Local.Search(ctx, q)
	return Result{page, "local"}, err
}

// remote adds to Elasticsearch's answer what it cannot know yet: messages that
// have not reached it, and the latest state of those that have.
func (s *Service) remote(ctx context.Context, q index.Query) (index.Page, error) {
	lagging := s.Exporter.lagging(q) // before the search, so that nothing falls between the two
	remoteCtx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	page, err := s.Exporter.index.Search(remoteCtx, q)
	if err != nil {
		return index.Page{}, err
	}
	if page.Messages, err = s.refresh(&q, page.Messages); err != nil {
		return index.Page{}, err
	}
	for _, narrowed := range lagging {
		stored, err := s.Local.Search(ctx, narrowed)
		if err != nil {
			return index.Page{}, err
		}
		page = mergeMessages(stored, page, q.PageSize())
	}
	return page, nil
}

// refresh replaces documents with their messages where the local store has them, and drops those that no longer match.
func (s *Service) refresh(q *index.Query, documents []index.Message) ([]index.Message, error) {
	current := documents[:0]
	for _, m := range documents {
		id, _, _ := timeline.ParseID(m.ID)
		log, err := s.Local.Source.Log(id)
		matches := true
		if log != nil {
			m, matches, err = s.Local.Match(q, id)
		}
		if err != nil {
			return nil, err
		}
		if matches {
			current = append(current, m)
		}
	}
	return current, nil
}

// Get returns a message from the local store or, once that has purged it, from Elasticsearch.
func (s *Service) Get(ctx context.Context, id timeline.ID) (index.Message, bool, error) {
	log, err := s.Local.Source.Log(id)
	switch {
	case err != nil:
		return index.Message{}, false, err
	case log != nil:
		m := &timeline.Message{ID: id}
		shown, err := index.Fold(m, log, s.Local.Decode)
		return shown, err == nil && m.Direction.IsTraffic(), err
	case s.Exporter == nil || !s.Exporter.Healthy():
		return index.Message{}, false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	return s.Exporter.index.Get(ctx, id)
}

// Timeline returns the events of any record in the local store.
func (s *Service) Timeline(id timeline.ID) ([]index.Event, error) {
	log, err := s.Local.Source.Log(id)
	if err != nil {
		return nil, err
	}
	m, err := index.Describe(id, log, s.Local.Decode)
	return m.Timeline, err
}
