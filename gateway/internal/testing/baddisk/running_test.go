package baddisk

import (
	"bytes"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// damageRecords flips a bit in the table of records, near the fraction of it that at picks. It returns the file's path.
func damageRecords(t *testing.T, r *rig.Rig, holding string, at func(table []byte) int) string {
	all := readFiles(t, r.DataDir)
	for path, table := range all {
		if strings.HasSuffix(path, ".sst") && bytes.Contains(table, []byte(holding)) {
			table[at(table)] ^= 1
			files{path: table}.write(t, r.DataDir)
			return filepath.Join(r.DataDir, path)
		}
	}
	t.Fatalf("no table holds %q", holding)
	return ""
}

func TestUnreadableRecordsAreSetAsideWhileTrafficGoesOn(t *testing.T) {
	t.Parallel()
	r, p := rig.New(t, setup), make(promises)
	r.Carrier.SetDown(true)
	r.Start()
	p.submit(r, 200)
	r.Stop()
	path := damageRecords(t, r, "damage test", func(table []byte) int { return len(table) / 3 })
	carrier := newSink(r.Carrier)
	r.Carrier.SetDown(false)
	r.Start()
	p.submit(r, 1)
	arrived := func() (n int) {
		for _, promised := range p {
			n += min(carrier.count(promised.text), 1)
		}
		return n
	}
	rig.Eventually(t, "each message to be sent or set aside", func() bool {
		return arrived()+int(r.Metric("smsgw_records_set_aside")) == len(p)
	})
	if sent := arrived(); sent == len(p) || sent < len(p)*3/4 {
		t.Fatalf("%d of %d were sent", sent, len(p))
	}

	rig.Equal(t, "the damaged files", r.Metric("smsgw_damaged_files"), 1)
	rig.Contains(t, r.Log(), "a stored file is damaged", path)
	rig.Contains(t, fail(r, "status"), path+" is damaged", "Set aside as unreadable")
	rig.Contains(t, fail(r, "verify"), path+" is damaged", "records unreadable")
	rig.Contains(t, fail(r, "search", "--limit", "300"), "stored data that is damaged")
	rig.Contains(t, fail(r, "backup", filepath.Join(r.Dir, "backup")), "stored data is damaged")
	rig.Contains(t, fail(r, "repair"), "is in use")
	rig.Equal(t, "an account's acknowledgement", r.Do(rig.App, http.MethodPost, "/v1/losses/acknowledge", "").Status, http.StatusForbidden)

	r.Stop()
	rig.Contains(t, run(r, "repair"), "Nothing was lost")
	rig.Contains(t, run(r, "repair"), "nothing is damaged")
	r.Start()
	rig.Eventually(t, "the rest to be sent", func() bool { return arrived() == len(p) })
	for _, promised := range p {
		rig.Equal(t, "how often a message was sent", carrier.count(promised.text), 1)
	}
	run(r, "verify")
}

func TestUnreadableOptOutStopsTheGatewayAndLetsNothingThrough(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, setup)
	run(r, "opt-outs", "--account", rig.App, "--add", optedOut)
	r.Stop()
	damageRecords(t, r, optedOut, func(table []byte) int { return bytes.Index(table, []byte(optedOut)) })
	carrier := newSink(r.Carrier)
	if r.TryStart() {
		// It stops by itself if the shared log still has the opt-out, and then there is nothing to bind to.
		app, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App}})
		if err == nil && app.Call(t.Context(), rig.SMS(optedOut, "unwanted")).Err == nil {
			t.Fatal("a message to the number was accepted")
		}
	}
	expectRefusal(r, "is damaged", "smsgw repair")
	rig.Equal(t, "the messages to the number", carrier.count("unwanted"), 0)
}
