package gateway

import (
	"archive/zip"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/rig"
	"github.com/smsgw/smsgw/gateway/internal/store"
	"github.com/smsgw/smsgw/gateway/internal/wire"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// Each fixture is a data folder that a released version left when it was killed, and
// beside it the messages as that version showed them. None is ever rewritten or removed.
const fixtures = "testdata/folders/"

// forever keeps the passing years from purging a fixture, or from closing what awaits a receipt.
var forever = rig.Setup{
	Carrier: "window = 2\nrebind_delay = \"10ms\"\nreceipts.timeout = \"36500d\"",
	Rest:    "[retention]\nhistory = \"36500d\"",
}

func eachFixture(t *testing.T, check func(r *rig.Rig, recorded []index.Message)) {
	t.Parallel()
	archives, err := filepath.Glob(fixtures + "*.zip")
	if err != nil || len(archives) == 0 {
		t.Fatalf("there are no fixtures: %v", err)
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			r := rig.New(t, forever)
			folder, err := zip.OpenReader(archive)
			rig.Must(t, err)
			rig.Must(t, os.CopyFS(r.DataDir, folder))
			rig.Must(t, folder.Close())
			text, err := os.ReadFile(strings.TrimSuffix(archive, ".zip") + ".json")
			rig.Must(t, err)
			var recorded []index.Message
			decoder := json.NewDecoder(strings.NewReader(string(text)))
			decoder.DisallowUnknownFields() // a field that was once shown stays
			rig.Must(t, decoder.Decode(&recorded))
			check(r, recorded)
		})
	}
}

// No engine runs here, so no timer fires, however old the fixture is.
func TestEarlierDataFoldersOpenWhole(t *testing.T) {
	eachFixture(t, func(r *rig.Rig, recorded []index.Message) {
		t, log := r.T, slog.New(slog.DiscardHandler)
		flushed, err := store.Open(r.DataDir, store.Options{Log: log})
		rig.Must(t, err)
		if n := len(describeAll(t, flushed)); n == 0 || n >= len(recorded) {
			t.Errorf("the store has %d of %d messages; a fixture needs some there, and some only in the journal", n, len(recorded))
		}
		rig.Must(t, flushed.Close())

		c, err := config.Load(r.Config)
		rig.Must(t, err)
		s, err := openStorage(t.Context(), c, log)
		rig.Must(t, err)
		defer func() { rig.Must(t, s.close()) }()
		found := describeAll(t, s.store)
		for _, m := range recorded {
			want, err := json.Marshal(m)
			rig.Must(t, err)
			rig.Equal(t, "message "+m.ID, found[m.ID], string(want))
			delete(found, m.ID)
		}
		rig.Equal(t, "further messages", found, map[string]string{})
	})
}

// describeAll returns the stored messages as JSON, by id.
func describeAll(t testing.TB, s *store.Store) map[string]string {
	found := make(map[string]string)
	rig.Must(t, s.Records(0, ^timeline.ID(0), func(id timeline.ID, log []byte) bool {
		folded := timeline.Message{ID: id}
		if rig.Must(t, folded.Fold(log)); folded.Direction.IsTraffic() {
			m, err := index.Describe(id, log, wire.Decode)
			rig.Must(t, err)
			text, err := json.Marshal(m)
			rig.Must(t, err)
			found[m.ID] = string(text)
		}
		return true
	}))
	return found
}

func TestEarlierDataFoldersAreSearchedAndWorkedOn(t *testing.T) {
	eachFixture(t, func(r *rig.Rig, recorded []index.Message) {
		r.Carrier.Handle(func(s *rig.Submit) { s.Refuse(smpp.StatusInvalidDest) })
		r.Start()
		_, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App}, Handler: func(request *smpp.Request) { request.Reply(nil) }})
		rig.Must(r.T, err)
		for _, m := range recorded {
			for _, query := range append([]string{"to=" + m.To}, prefixed("carrier_id=", m.CarrierIDs)...) {
				if !slices.ContainsFunc(r.Search(query+"&limit=1000"), func(found index.Message) bool { return found.ID == m.ID }) {
					r.T.Errorf("a search for %s does not find %s", query, m.ID)
				}
			}
			if m.Text == awaitingText {
				r.Carrier.Deliver(sim.Receipt(rig.SMS(m.To, m.Text), m.CarrierIDs[0], smpp.StateDelivered, 0))
			}
			if m.Text == awaitingText || m.Text == owedText || m.Text == heldText || m.Text == queuedText {
				rig.Eventually(r.T, "the end of: "+m.Text, func() bool { return r.Get(m.ID).Owner == "none" })
			}
		}
	})
}

func prefixed(prefix string, texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, prefix+text)
	}
	return all
}
