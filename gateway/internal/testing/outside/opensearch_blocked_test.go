//go:build integration

package outside

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/elastic/elastictest"
	"github.com/smsgw/smsgw/index/local"
)

// blockedIndexHoldsUpOnlyItsOwnDay drives the exporter without a gateway, which could accept messages only today.
func blockedIndexHoldsUpOnlyItsOwnDay(t *testing.T, cluster string) {
	c := &config.Elasticsearch{Addresses: []string{cluster}, Index: "blocked", Retention: config.Duration{Duration: 90 * 24 * time.Hour}}
	logged := new(rig.Buffer)
	log := slog.New(slog.NewTextHandler(logged, nil))
	s, err := store.Open(t.TempDir(), store.Options{Log: log, Export: search.ExportName(c)})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, s.Close()) })
	start := func() (x *search.Exporter, stop func()) {
		x, err := search.NewExporter(c, s, log)
		rig.Must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- x.Run(ctx) }()
		return x, func() { cancel(); rig.Must(t, <-ended) }
	}
	began := time.Now()
	day := func(ago int) time.Time { return began.UTC().AddDate(0, 0, -ago) }
	name := func(ago int) string { return "blocked-" + day(ago).Format("2006.01.02") }
	storeOneForEachDay := func(n timeline.ID) {
		var batch store.Batch
		for ago := range 3 {
			m := &timeline.Message{ID: timeline.FirstID(timeline.At(day(ago))) + n}
			accepted := timeline.Event{Kind: timeline.KindAccepted, At: timeline.At(day(ago)), Envelope: &timeline.Envelope{To: timeline.Address{Addr: handset}}}
			events := accepted.Append(nil, m.ID)
			rig.Must(t, m.Fold(events))
			rig.Must(t, batch.Put(m, events, 0))
		}
		rig.Must(t, s.Commit(&batch))
	}

	_, stop := start()
	defer func() { stop() }()
	storeOneForEachDay(0)
	awaitDocuments(t, cluster, "blocked", "*", 3)
	elastictest.Do(t, http.MethodPut, cluster+"/"+name(1)+"/_block/write", "")
	elastictest.Do(t, http.MethodPost, cluster+"/"+name(2)+"/_close", "")
	storeOneForEachDay(1)
	storeOneForEachDay(2)
	awaitDocuments(t, cluster, "blocked", "*", 3+1)

	stop() // what is held must outlive the exporter
	x, stop := start()
	rig.Eventually(t, "two held changes for each of two indices", func() bool {
		var held string
		for _, h := range x.Held() {
			held += fmt.Sprintln(h.Index, h.Changes)
		}
		return held == fmt.Sprintln(name(2), 2)+fmt.Sprintln(name(1), 2) && x.Horizon().After(day(1))
	})
	rig.Contains(t, logged.String(), "index="+name(1), "cluster_block_exception", "index="+name(2), "index_closed_exception")
	snapshot := settingstest.New(t, settingstest.Tables{})
	service := search.Service{
		Local:    &local.Index{DB: s.Reader(), Source: storeAlone{Store: s}, Decode: content.Decode},
		Exporter: x,
		Settings: func() *settings.Snapshot { return snapshot },
	}
	found, err := service.Search(t.Context(), index.Query{To: handset})
	rig.Must(t, err)
	rig.Equal(t, "the search", fmt.Sprint(len(found.Messages), " from ", found.Source), "9 from elasticsearch")
	horizon := x.Horizon()
	storeOneForEachDay(3)
	awaitDocuments(t, cluster, "blocked", "*", 4+1)
	rig.Equal(t, "the horizon, behind which a follower forgets changes", x.Horizon(), horizon)

	elastictest.Do(t, http.MethodPut, cluster+"/"+name(1)+"/_settings", `{"index.blocks.write": false}`)
	elastictest.Do(t, http.MethodPost, cluster+"/"+name(2)+"/_open", "")
	awaitDocuments(t, cluster, "blocked", "*", 12)
	rig.Eventually(t, "nothing to be held", func() bool {
		waiting, err := s.ChangesAfter(store.Changes{}, 1)
		return err == nil && len(waiting.IDs) == 0 && len(x.Held()) == 0 && x.Horizon().After(horizon)
	})
}

// storeAlone is a store with no messages in memory before it.
type storeAlone struct{ *store.Store }

func (storeAlone) Recent(*index.Query) []timeline.ID { return nil }
