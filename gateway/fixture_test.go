package gateway

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestMain(m *testing.M) { rig.Main(m) }

// Each fixture is a data folder that a released version left when it was killed, and
// beside it the records as that version showed them. None is ever rewritten or removed.
const fixtures, folderExtension = "testdata/folders/", ".zip"

// So are the backups that released versions wrote. Beside each are the messages that a search showed.
const backupFixtures, backupExtension = "testdata/backups/", ".bak"

// forever keeps the passing years from purging a fixture, or from closing what awaits a receipt.
var forever = rig.Setup{
	Account: "opt_out = true",
	Carrier: "window = 2\nrebind_delay = \"10ms\"\nreceipts.timeout = \"36500d\"",
	Rest:    "[retention]\nhistory = \"36500d\"",
}

// eachFixture gives check a rig whose data folder has been filled from a file with that extension.
func eachFixture(t *testing.T, extension string, check func(r *rig.Rig, recorded []index.Message)) {
	kind := map[string]string{folderExtension: fixtures, backupExtension: backupFixtures}[extension]
	files, err := filepath.Glob(kind + "*" + extension)
	if err != nil || len(files) == 0 {
		t.Fatalf("there are no fixtures in %s: %v", kind, err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			r := rig.New(t, forever)
			if extension == backupExtension {
				out, err := r.Run("restore", file)
				if err != nil {
					t.Fatalf("%v: %s", err, out)
				}
			} else {
				folder, err := zip.OpenReader(file)
				rig.Must(t, err)
				rig.Must(t, errors.Join(os.CopyFS(r.DataDir, folder), folder.Close()))
			}
			text, err := os.ReadFile(strings.TrimSuffix(file, extension) + ".json")
			rig.Must(t, err)
			var recorded []index.Message
			decoder := json.NewDecoder(strings.NewReader(string(text)))
			decoder.DisallowUnknownFields() // a field that was once shown stays
			rig.Must(t, decoder.Decode(&recorded))
			check(r, recorded)
		})
	}
}

func TestEarlierBackupsAreRestoredWhole(t *testing.T) {
	t.Parallel()
	eachFixture(t, backupExtension, func(r *rig.Rig, recorded []index.Message) {
		found := slices.DeleteFunc(recovered(r), func(m index.Message) bool { return !searchable(m) })
		rig.Equal(r.T, "the messages", asJSON(r.T, found), asJSON(r.T, recorded))
	})
}

// No engine runs here, so no timer fires, however old the fixture is.
func TestEarlierDataFoldersOpenWhole(t *testing.T) {
	t.Parallel()
	eachFixture(t, folderExtension, func(r *rig.Rig, recorded []index.Message) {
		t := r.T
		flushed, err := store.Open(r.DataDir, store.Options{Log: slog.New(slog.DiscardHandler)})
		rig.Must(t, err)
		if n := len(describeAll(t, flushed)); n == 0 || n >= len(recorded) {
			t.Errorf("the store has %d of %d messages; a fixture needs some there, and some only in the journal", n, len(recorded))
		}
		rig.Must(t, flushed.Close())

		found := recovered(r)
		rig.Equal(t, "records", len(found), len(recorded))
		for i, m := range recorded {
			rig.Equal(t, "record "+m.ID, asJSON(t, found[i]), asJSON(t, m))
		}
	})
}

// recovered opens the rig's data folder, which migrates it, and returns its records.
func recovered(r *rig.Rig) []index.Message {
	c, err := config.Load(r.Config)
	rig.Must(r.T, err)
	s, err := openStorage(r.T.Context(), c, slog.New(slog.DiscardHandler))
	rig.Must(r.T, err)
	defer func() { rig.Must(r.T, s.close()) }()
	state, err := s.store.FormatState()
	rig.Must(r.T, err)
	rig.Equal(r.T, "the store's format", state, store.FormatState{Format: store.Format})
	return describeAll(r.T, s.store)
}

func describeAll(t testing.TB, s *store.Store) (all []index.Message) {
	rig.Must(t, s.Records(0, ^timeline.ID(0), func(id timeline.ID, log []byte) bool {
		m, err := index.Describe(id, log, content.Decode)
		rig.Must(t, err)
		all = append(all, withoutGapMarks(m))
		return true
	}))
	return all
}

// withoutGapMarks shows a message that lacks parts as the first release did, which did not mark them.
func withoutGapMarks(m index.Message) index.Message {
	if m.MissingParts != nil {
		m.Text = strings.ReplaceAll(m.Text, timeline.Gap, "")
		m.MissingParts = nil
	}
	return m
}

func asJSON[T any](t testing.TB, v T) string {
	text, err := json.MarshalIndent(v, "", " ")
	rig.Must(t, err)
	return string(text) + "\n"
}

func searchable(m index.Message) bool {
	return slices.Contains([]string{"outbound", "inbound", "receipt"}, m.Direction) && m.State != "matched"
}

func TestEarlierDataIsSearchedAndWorkedOn(t *testing.T) {
	t.Parallel()
	eachFixture(t, folderExtension, searchAndWorkOn)
	eachFixture(t, backupExtension, searchAndWorkOn)
}

func searchAndWorkOn(r *rig.Rig, recorded []index.Message) {
	r.Carrier.Handle(func(s *rig.Submit) { s.Refuse(smpp.StatusInvalidDest) })
	r.Start()
	_, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App}, Handler: func(request *smpp.Request) { request.Reply(nil) }})
	rig.Must(r.T, err)
	rig.Equal(r.T, "the opt-out's status", r.Do(rig.App, "GET", "/v1/opt-outs/"+optedOut, "").Status, 200)
	for _, m := range recorded {
		if !searchable(m) {
			continue
		}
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
}

func prefixed(prefix string, texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, prefix+text)
	}
	return all
}
