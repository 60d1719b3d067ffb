package e2e

import (
	"encoding/csv"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index/local"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

type quietPebble struct{ pebble.Logger }

func (quietPebble) Infof(string, ...any) {}

func recount(r *rig.Rig) gateway.Ledger {
	r.T.Helper()
	return rig.Decode[gateway.Ledger](r.T, r.Do(rig.Operator, http.MethodPost, "/v1/verify", ""))
}

func usageOf(r *rig.Rig, user, query string) gateway.Usage {
	r.T.Helper()
	return rig.Decode[gateway.Usage](r.T, r.Do(user, http.MethodGet, "/v1/usage?from=2020-01-01&"+query, ""))
}

func TestLedgerCountsEachSideAndARemovedRecordUnbalancesIt(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	lost := postOne(r, handset, "x", "")
	r.Carrier.Next().Session.Close()
	got := r.Carrier.Take()
	got.Report(smpp.StateDelivered)
	got.Report(smpp.StateDelivered)
	postOne(r, handset, "x", later())
	r.Carrier.Inbound(first, rig.Number, "x")
	r.Carrier.Deliver(&smpp.DeliverSM{ESMClass: smpp.ESMReceipt, ShortMessage: []byte("?")})
	r.Bind().Expect(rig.SMS("no number", "x"), smpp.StatusInvalidDest)
	r.Stop()
	r.Start()
	for _, command := range []string{"status", "verify"} {
		rig.Contains(t, printed(r, command), "accepted 3 = final 1 + open 2", "in doubt 1, receipts suppressed 1, receipts unmatched 1")
	}

	r.Stop()
	db, err := pebble.Open(filepath.Join(r.DataDir, "store"), &pebble.Options{Comparer: local.Comparer(), Logger: quietPebble{}})
	rig.Must(t, err)
	id, _, _ := timeline.ParseID(lost.ID)
	rig.Must(t, db.Delete(local.RecordKey(nil, id), pebble.NoSync))
	rig.Must(t, db.Flush())
	rig.Must(t, db.Close())
	r.Start()
	out, err := r.Run("verify")
	rig.Equal(t, "failure", err != nil, true)
	rig.Contains(t, out, "accepted 3 ≠ final 0 + open 2", "1 messages are unaccounted for")
}

func TestLedgerAndUsageStayExactThroughKillsAndPurges(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "window = 50", Rest: "[retention]\nhistory = \"1ms\"\npurge_every = \"20ms\""})
	load := rig.NewLedger(r)
	for range 3 {
		stop := load.Load()
		load.AwaitMore(1000)
		r.Kill()
		stop()
		r.Start()
	}
	r.Carrier.SetDown(true) // so that nothing more comes in
	r.Stop()
	r.Start()
	var l gateway.Ledger
	rig.Eventually(t, "a purge", func() bool { l = recount(r); return l.Removed > 0 })
	acknowledged, _ := load.Counts()
	if used := usageOf(r, rig.Operator, "by=account").Rows; !l.Balanced || l.Accepted < int64(acknowledged) || used[0].Messages+used[0].Inbound != l.Accepted {
		t.Errorf("%d were acknowledged; the ledger is %+v and the usage %+v", acknowledged, l, used)
	}
	rig.Contains(t, printed(r, "status"), fmt.Sprintf("accepted %d = ", l.Accepted))
}

func TestUsageKeepsBothSidesApartAndOutlivesErasureAndRestore(t *testing.T) {
	t.Parallel()
	setup := rig.Setup{Carriers: []string{"a", "b"}, Rest: "[[route]]\ncarriers = [\"a\", {name = \"b\", tier = 2}]\nfailover_on = [\"undeliverable\"]"}
	r := rig.Start(t, setup)
	r.AwaitLinks("a", 1)
	long := postOne(r, handset, strings.Repeat("x", 200), "")
	for _, part := range []*rig.Submit{r.Carrier.Take(), r.Carrier.Take()} {
		r.Carrier.Deliver(sim.Receipt(part.SubmitSM, part.ID, smpp.StateUndeliverable, 0))
	}
	r.Carriers["b"].Take().Report(smpp.StateDelivered)
	r.Carriers["b"].Take().Report(smpp.StateDelivered)
	r.Await(long.ID, "delivered")
	r.Do(rig.App, http.MethodPost, "/v1/messages/"+postOne(r, "33612345678", "x", later()).ID+"/cancel", "")
	r.Carrier.Inbound("33612345678", rig.Number, "x")
	printed(r, "erase", handset)
	archive := filepath.Join(r.Dir, "backup")
	printed(r, "backup", archive)

	restored := rig.New(t, setup)
	printed(restored, "restore", archive)
	restored.Start()
	for _, r := range []*rig.Rig{r, restored} {
		rig.Equal(t, "usage", printed(r, "usage", "--csv", "--from", "2020-01-01", "--by", "account,carrier,country"), "\ufeff"+
			"day,account,carrier,country,messages,parts,delivered,failed,submitted,in_doubt,inbound,billable_parts\n"+
			",app,,FR,1,1,0,1,0,0,0,0\n,app,a,FR,0,0,0,0,0,0,1,0\n,app,a,GB,1,2,1,0,2,0,0,2\n,app,b,GB,0,0,0,0,2,0,0,0\n")
		rig.Contains(t, printed(r, "verify"), "accepted 3 = final 2 + open 1")
	}
	rig.Equal(t, "another account's rows", len(usageOf(r, rig.Other, "").Rows), 0)
}

func TestUsageDayIsThatOfTheChosenZone(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	r.Start()
	r.Stop()
	db, err := store.Open(r.DataDir, store.Options{Log: slog.New(slog.DiscardHandler)})
	rig.Must(t, err)
	batch := new(store.Batch)
	batch.Mark, err = db.Mark()
	rig.Must(t, err)
	for i, at := range []string{"2026-03-08T18:14:59Z", "2026-03-08T18:15:00Z", "2026-03-09T03:59:00Z", "2026-03-09T04:00:00Z"} {
		when, err := time.Parse(time.RFC3339, at)
		rig.Must(t, err)
		batch.UsageRow(store.UsageKey{Slot: store.SlotOf(timeline.At(when)), Account: rig.App})[store.Parts] = 1 << i
	}
	rig.Must(t, db.Commit(batch))
	rig.Must(t, db.Flush())
	rig.Must(t, db.Close())
	r.Start()
	// Kathmandu is 5:45 ahead, and New York changed to summer time on the 8th.
	for zone, want := range map[string]string{"UTC": "08:3 09:12 ", "Asia/Kathmandu": "08:1 09:14 ", "America/New_York": "08:7 09:8 "} {
		got := ""
		for _, row := range usageOf(r, rig.App, "zone="+zone).Rows {
			got += fmt.Sprintf("%s:%d ", strings.TrimPrefix(row.Day, "2026-03-"), row.Parts)
		}
		rig.Equal(t, zone, got, want)
	}
	rig.Equal(t, "rows up to the 8th", len(usageOf(r, rig.App, "zone=Asia/Kathmandu&to=2026-03-08").Rows), 1)
	rig.Equal(t, "an unknown zone", r.Do(rig.App, http.MethodGet, "/v1/usage?zone=Mars", "").Status, http.StatusUnprocessableEntity)
}

func TestExportHasEveryResultAndNoFormula(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	post(r, "", `{"to": `+numbers(1200)+`, "text": "x"`+later()+`}`)
	want := map[string]string{
		"=1+1": "'=1+1", " @SUM(A1)": " '@SUM(A1)", "\t-2": "\t'-2", "a;=B1": "a;'=B1", "a\n+1": "a\n'+1", `a;"=B1"`: `a;"'=B1"`, `Grüße, "a=b"`: `Grüße, "a=b"`,
	}
	for typed := range want {
		postOne(r, handset, typed, fmt.Sprintf(`, "reference": %q`, typed)+later())
	}
	rows, err := csv.NewReader(strings.NewReader(printed(r, "search", "--csv"))).ReadAll()
	rig.Must(t, err)
	rig.Equal(t, "rows", len(rows), 1+1200+len(want))
	for _, row := range rows[1 : 1+len(want)] {
		cell := want[r.Get(row[0]).Text]
		rig.Equal(t, "reference and text", [2]string{row[10], row[13]}, [2]string{cell, cell})
	}
}
