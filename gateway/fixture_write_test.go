package gateway

import (
	"archive/zip"
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
	"github.com/smsgw/smsgw/smpp/text"
)

var fixtureName = flag.String("fixture", "", "write a fixture by this name")

// The texts of the open messages that a later version must be able to finish.
const (
	awaitingText = "awaits its receipt"
	owedText     = "its receipt awaits the application"
	heldText     = "inbound, and held"
	queuedText   = "awaits a carrier"
)

const fixtureHandset, optedOut = "447700900123", "447700900666"

// To add a release's fixtures: SMSGW_TEST_BINARY=its/smsgw go test ./gateway -run TestWrite -fixture format-N
func TestWriteBackupFixture(t *testing.T) {
	if *fixtureName == "" {
		t.Skip("it only writes a fixture, when -fixture names one")
	}
	r := rig.Start(t, forever)
	closeOneOfEach(r)
	askOverHTTP(r)
	leaveOneOfEach(r, 1)
	rig.Equal(t, "the status", r.Do(rig.Operator, "POST", "/v1/accounts/other/pause", "").Status, 204)
	r.Carrier.SetDown(true)
	r.AwaitLinks("a", 0)
	r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter}).Submit(rig.SMS(fixtureHandset, queuedText))
	r.Sync()
	rig.Must(t, os.MkdirAll(backupFixtures, 0o755))
	_, err := r.Run("backup", backupFixtures+*fixtureName+backupExtension)
	rig.Must(t, err)
	shown := r.Search("limit=1000")
	slices.Reverse(shown)
	rig.Must(t, os.WriteFile(backupFixtures+*fixtureName+".json", []byte(asJSON(t, shown)), 0o644))
}

func TestWriteFolderFixture(t *testing.T) {
	if *fixtureName == "" {
		t.Skip("it only writes a fixture, when -fixture names one")
	}
	r := rig.Start(t, forever)
	closeOneOfEach(r)
	askOverHTTP(r)
	for _, action := range []string{"pause", "resume"} { // a hold, and the audit
		rig.Equal(t, action, r.Do(rig.Operator, "POST", "/v1/accounts/other/"+action, "").Status, 204)
	}
	halfway := leaveOneOfEach(r, 1)
	r.Stop() // which flushes all that to the store

	r.Start()
	r.Carrier.AwaitBinds(1)
	halfway.Report(smpp.StateEnroute) // one message is partly in each
	leaveOneOfEach(r, 2)
	app := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter})
	r.Carrier.Deliver(sim.Receipt(rig.SMS(fixtureHandset, ""), "nobodys", smpp.StateDelivered, 0))
	r.Await(r.AwaitFound("state=parked", 1)[0].ID, "parked", "retried") // and the next try is seconds away
	app.Submit(rig.SMS(fixtureHandset, "in flight"))
	r.Carrier.Next()
	for range 2 { // the last finds the window full
		app.Submit(rig.SMS(fixtureHandset, queuedText))
	}
	r.Sync()
	shown := r.Search("limit=1000")
	r.Kill()

	for _, name := range []string{"reserve", controlSocket} {
		rig.Must(t, os.RemoveAll(filepath.Join(r.DataDir, name)))
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	rig.Must(t, w.AddFS(os.DirFS(r.DataDir)))
	rig.Must(t, w.Close())

	// A search does not show every record, but those that it does must be recovered as they were.
	records := recovered(r)
	slices.Reverse(shown)
	rig.Equal(t, "the messages", asJSON(t, slices.DeleteFunc(slices.Clone(records), func(m index.Message) bool { return !searchable(m) })), asJSON(t, shown))
	rig.Must(t, os.MkdirAll(fixtures, 0o755))
	rig.Must(t, os.WriteFile(fixtures+*fixtureName+folderExtension, archive.Bytes(), 0o644))
	rig.Must(t, os.WriteFile(fixtures+*fixtureName+".json", []byte(asJSON(t, records)), 0o644))
}

func closeOneOfEach(r *rig.Rig) {
	app := r.Bind()
	for _, state := range []smpp.MessageState{smpp.StateDelivered, smpp.StateUndeliverable, smpp.StateExpired, smpp.StateDeleted, smpp.StateUnknown} {
		id, got := app.Submit(rig.SMS(fixtureHandset, "Привет, "+state.String())), r.Carrier.Take()
		got.Report(state)
		app.ExpectReceipt(id, state)
		got.Report(smpp.StateDelivered) // suppressed
	}
	app.Submit(rig.SMS(fixtureHandset, strings.Repeat("In two parts. ", 13)))
	r.Carrier.Take().Report(smpp.StateDelivered)
	r.Carrier.Take().Report(smpp.StateDelivered)
	app.Next()
	app.Submit(rig.SMS(fixtureHandset, "retried, then rejected"))
	r.Carrier.Next().Refuse(smpp.StatusSystemError)
	r.Carrier.Next().Refuse(smpp.StatusInvalidDest)
	app.Next()
	app.Expect(rig.SMS("4477009001234567890", "refused"), smpp.StatusInvalidDest)

	app.Submit(rig.SMS(fixtureHandset, "overtaken by its receipt"))
	got := r.Carrier.Next()
	r.Carrier.Deliver(sim.Receipt(got.SubmitSM, "early", smpp.StateDelivered, 0))
	got.Accept("early")
	app.Next()
	r.Carrier.Deliver(&smpp.DeliverSM{ESMClass: 4, Source: got.Dest, Dest: got.Source, ShortMessage: []byte("no id")})
	r.Carrier.Inbound(fixtureHandset, rig.Number, "inbound, and taken")
	app.Next()
	r.Carrier.Inbound(fixtureHandset, "15555550199", "inbound, and nobody's")

	later := rig.SMS(fixtureHandset, "cancelled")
	later.ScheduleDeliveryTime, later.RegisteredDelivery = "000100000000000R", 0
	app.Expect(&smpp.CancelSM{MessageID: app.Submit(later), Source: later.Source}, smpp.StatusOK)
	rig.Must(r.T, app.Unbind(r.T.Context()))
}

// leaveOneOfEach returns a submit that awaits its receipt.
func leaveOneOfEach(r *rig.Rig, reference uint16) *rig.Submit {
	app := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter})
	app.Submit(rig.SMS(fixtureHandset, owedText))
	r.Carrier.Take().Report(smpp.StateDelivered)
	r.Carrier.Inbound(fixtureHandset, rig.Number, heldText)
	r.Carrier.Deliver((*smpp.DeliverSM)(rig.Split(fixtureHandset, rig.Number, strings.Repeat("Half came. ", 20), text.UDH8, reference)[0]))
	r.Sync() // a scheduled message
	id, got := app.Submit(rig.SMS(fixtureHandset, awaitingText)), r.Carrier.Take()
	r.Await(id, "sent")
	return got
}

// askOverHTTP leaves a question that is answered, one that is open, and an opt-out.
func askOverHTTP(r *rig.Rig) {
	for _, to := range []string{"447700900201", "447700900202"} {
		body := `{"to": "` + to + `", "text": "Pump 4 stopped.", "respond_by": "240h", "on_no_response": [{"to": "447700900203", "text": "Nobody answered."}]}`
		rig.Decode[Results](r.T, r.Do(rig.App, "POST", "/v1/messages", body, "Idempotency-Key", to))
		r.Carrier.Take().Report(smpp.StateDelivered)
	}
	r.Carrier.Inbound("447700900201", rig.Number, "On my way")
	rig.Equal(r.T, "the status", r.Do(rig.App, "PUT", "/v1/opt-outs/"+optedOut, "").Status, 204)
}
