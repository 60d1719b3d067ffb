package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// allMessages returns every page of a search for everything.
func allMessages(r *rig.Rig) (all []index.Message) {
	for cursor := ""; ; {
		page := rig.Decode[gateway.Results](r.T, r.Do(rig.Operator, "GET", "/v1/messages?limit=1000&cursor="+cursor, ""))
		if all, cursor = append(all, page.Messages...), page.Cursor; cursor == "" {
			return all
		}
	}
}

// contents returns the files under a folder, by path.
func contents(t *testing.T, dir string) map[string]string {
	files := make(map[string]string)
	rig.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var text []byte
		if err == nil && entry.Type().IsRegular() {
			text, err = os.ReadFile(path)
		}
		files[path] = string(text)
		return err
	}))
	return files
}

func TestBackupUnderLoadHasEveryMessageAcknowledgedBeforeIt(t *testing.T) {
	t.Parallel()
	r, file := rig.Start(t, rig.Setup{Carrier: ledgerCarrier}), filepath.Join(t.TempDir(), "backup")
	ledger := rig.NewLedger(r)
	stop := ledger.Load()
	ledger.AwaitMore(3000)
	acknowledged := ledger.Accepted()
	printed(r, "backup", file)
	ledger.AwaitMore(500)
	stop()
	ledger.Settle(0)
	info, err := os.Stat(file)
	rig.Must(t, err)
	rig.Equal(t, "the file's mode", info.Mode(), 0o600)

	other := rig.New(t, rig.Setup{})
	other.Carrier.SetDown(true)
	printed(other, "restore", file)
	other.Start()
	restored, originals := make(map[string]index.Message), allMessages(r)
	for _, m := range allMessages(other) {
		restored[m.ID] = m
	}
	for _, id := range acknowledged {
		if restored[id].ID != id {
			t.Fatalf("message %s is missing", id)
		}
	}
	// In one cut, no message is there without those before it.
	first := slices.IndexFunc(originals, func(m index.Message) bool { return restored[m.ID].ID != "" })
	for _, m := range originals[first:] {
		rig.Equal(t, "the text of "+m.ID, restored[m.ID].Text, m.Text)
	}
	if id := other.Bind().Submit(rig.SMS(handset, "new")); id <= originals[0].ID {
		t.Errorf("the new id %s is not above %s, which the old gateway gave after the backup", id, originals[0].ID)
	}
}

func TestRestoredGatewayGoesOnWhereTheBackupWasTaken(t *testing.T) {
	t.Parallel()
	r, file := rig.Start(t, rig.Setup{}), filepath.Join(t.TempDir(), "backup")
	app := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter})
	sent, taken := app.Submit(rig.SMS(handset, "sent")), r.Carrier.Next().Accept("old")
	r.Carrier.Inbound(handset, rig.Number, "inbound")
	r.Stop() // so that the store has one state of the message, and memory another
	r.Start()
	taken.Report(smpp.StateEnroute)
	r.Carrier.SetDown(true)
	r.AwaitLinks("a", 0)
	r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter}).Submit(rig.SMS(handset, "queued"))
	before := allMessages(r)
	rig.Contains(t, printed(r, "backup", file), "Saved 3 messages")

	other := rig.New(t, rig.Setup{})
	rig.Must(t, os.MkdirAll(filepath.Join(other.DataDir, "lost+found"), 0o700))
	other.Carrier.SetDown(true)
	rig.Contains(t, printed(other, "restore", file), "Restored 3 messages", "a second time", "1 message that no carrier had taken", "texts of 1 message")
	other.Start()
	rig.Equal(t, "the messages", allMessages(other), before)
	rig.Equal(t, "the backlog", other.Metric(`smsgw_account_backlog{account="app"}`), 1)

	other.Carrier.SetDown(false)
	rig.Equal(t, "what the carrier gets", other.Carrier.Take().Text(), "queued")
	app = other.Bind()
	rig.Equal(t, "what the application gets", app.NextText(), "inbound")
	other.Carrier.Deliver(sim.Receipt(taken.SubmitSM, taken.ID, smpp.StateDelivered, 0))
	app.ExpectReceipt(sent, smpp.StateDelivered)
}

func TestBackupReplacesOnlyABackupAndOnlyWhenWhole(t *testing.T) {
	t.Parallel()
	r, dir := rig.Start(t, rig.Setup{}), t.TempDir()
	file := filepath.Join(dir, "backup")
	rig.Contains(t, printed(r, "backup", file), "Saved 0 messages")
	r.Sync()
	rig.Contains(t, printed(r, "backup", file), "Saved 1 message,")
	rig.Contains(t, failed(r, 1, "backup", r.Config), "is not a backup")
	rig.Contains(t, failed(r, 1, "restore", file), "is not empty")

	before := contents(t, dir)
	r.Stop()
	rig.Contains(t, failed(r, 1, "backup", file), "no gateway is running")
	rig.Equal(t, "the backup's folder", contents(t, dir), before)
}

func TestNewerDataFolderIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.Sync()
	r.Kill()
	_ = os.Remove(filepath.Join(r.DataDir, "reserve")) // it is only large
	rig.Must(t, os.WriteFile(filepath.Join(r.DataDir, "format"), []byte("999\n"), 0o600))
	before := contents(t, r.DataDir)
	rig.Contains(t, failed(r, 78, "serve"), "has format 999", "run the later version")
	if !maps.Equal(contents(t, r.DataDir), before) {
		t.Error("the folder was changed")
	}
}

func TestUnfinishedRestoreStartsNoGateway(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	rig.Must(t, os.MkdirAll(filepath.Join(r.DataDir, "restoring"), 0o700))
	rig.Contains(t, failed(r, 78, "serve"), "run smsgw restore again")
}
