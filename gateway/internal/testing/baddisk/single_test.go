package baddisk

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A sample is a data folder, and what was promised of it.
type sample struct {
	files    files
	promises promises
}

// prepareSingle returns a backup, and a folder after a kill, after a clean stop, and after a restore. Among them are messages
// with two versions in the store, messages that only the store has, and messages that only the journal has.
func prepareSingle(t *testing.T) (samples []sample, backup []byte) {
	r, p := rig.New(t, setup), make(promises)
	r.Carrier.SetDown(true)
	r.Start()
	p.submit(r, 80)
	r.Stop()
	r.Start()
	p.deliver(r)
	p.submit(r, 120)
	run(r, "opt-outs", "--account", rig.App, "--add", optedOut)
	run(r, "backup", filepath.Join(r.Dir, "backup"))
	backup, err := os.ReadFile(filepath.Join(r.Dir, "backup"))
	rig.Must(t, err)
	r.Stop()
	stopped := sample{files: readFiles(t, r.DataDir), promises: maps.Clone(p)}
	r.Start()
	p.submit(r, 100)
	// The shared log has these until it is trimmed, a second after the start. Without its end, the opt-out would be lifted.
	r.Crash()
	for _, method := range []string{http.MethodDelete, http.MethodPut} {
		if answer := r.Do(rig.App, method, "/v1/opt-outs/"+optedOut, ""); answer.Status >= http.StatusMultipleChoices {
			t.Fatalf("%s of the opt-out: %+v", method, answer)
		}
	}
	p.submit(r, 40)
	r.Kill()
	killed := sample{files: readFiles(t, r.DataDir), promises: p}

	other := rig.New(t, setup)
	other.Carrier.SetDown(true)
	run(other, "restore", filepath.Join(r.Dir, "backup"))
	other.Start()
	later := maps.Clone(stopped.promises)
	later.submit(other, 20)
	other.Kill()
	return []sample{killed, stopped, {files: readFiles(t, other.DataDir), promises: later}}, backup
}

const optedOut = "447700999999"

var setup = rig.Setup{Account: "opt_out = true"}

func TestSeededDamageOnOneMachine(t *testing.T) {
	t.Parallel()
	samples, backup := prepareSingle(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			r := rig.New(t, setup)
			r.Carrier.SetDown(true)
			s, n := samples[seed%len(samples)], seed/len(samples)
			damaged, path := s.files.damaged(t, n, random)
			damaged.write(t, r.DataDir)
			followRunbook(r, s, path)
			tryBackup(r, backup, random)
		})
	}
}

// followRunbook starts a gateway on a damaged folder, and does what it is told to until all is well.
func followRunbook(r *rig.Rig, s sample, path string) {
	t := r.T.(*testing.T)
	before := readFiles(t, r.DataDir)
	var loss *gateway.Loss
	outcome := "harmless"
	if !r.TryStart() {
		expectRefusal(r)
		outcome = "refused to start"
		if path == "format" {
			rig.Contains(t, r.Log(), "format")
			rig.Must(t, os.Remove(filepath.Join(r.DataDir, path)))
		} else {
			rig.Contains(t, r.Log(), "is damaged", "smsgw repair")
			expectKept(t, before, readFiles(t, r.DataDir), path)
			loss = repair(r)
		}
		r.Start()
	} else if out, err := r.Run("verify"); err != nil {
		rig.Contains(t, out, "is damaged", "smsgw repair")
		outcome = "found by verify"
		r.Stop()
		loss = repair(r)
		r.Start()
	}

	found := stored(r)
	missing, changed := s.promises.broken(found)
	if !strings.Contains(run(r, "opt-outs", "--account", rig.App), optedOut) {
		missing = append(missing, "the opt-out")
	}
	t.Logf("outcome: %s; %d missing, %d changed; loss reported: %v", outcome, len(missing), len(changed), loss != nil)
	if loss == nil && len(missing)+len(changed) > 0 {
		t.Fatalf("lost in silence: %d missing and %d changed", len(missing), len(changed))
	}
	if loss != nil {
		expectListed(t, loss, append(missing, changed...))
		rig.Contains(t, fail(r, "verify"), "The repair of", "--acknowledge")
		run(r, "verify", "--acknowledge")
	}
	run(r, "verify")

	// A start binds at once, where a carrier that was down would be tried only in a while.
	r.Stop()
	carrier := newSink(r.Carrier)
	r.Carrier.SetDown(false)
	r.Start()
	carrier.awaitQueued(t, found)
}

// expectKept requires that a refusal has left the damaged file, and the store's tables, as they were.
func expectKept(t *testing.T, before, after files, damaged string) {
	t.Helper()
	was, is := before.sums(), after.sums()
	for path := range before {
		if path == damaged || strings.HasSuffix(path, ".sst") {
			rig.Equal(t, "the checksum of "+path, is[path], was[path])
		}
	}
}

// repair requires that the command finds damage, and keeps the old files.
func repair(r *rig.Rig) *gateway.Loss {
	t := r.T.(*testing.T)
	before := readFiles(t, r.DataDir)
	delete(before, "format")
	var done gateway.Repaired
	rig.Must(t, json.Unmarshal([]byte(run(r, "repair", "--json")), &done))
	if len(done.Damage) == 0 {
		t.Fatal("smsgw repair finds no damage")
	}
	kept := readFiles(t, done.KeptIn)
	delete(kept, "lost.csv")
	rig.Equal(t, "the files that are kept", kept.sums(), before.sums())
	return done.Loss
}

// expectListed requires each id in the list, unless the loss says that some cannot be named.
func expectListed(t *testing.T, loss *gateway.Loss, ids []string) {
	t.Helper()
	list, err := os.ReadFile(loss.List)
	rig.Must(t, err)
	notes := strings.Join(loss.Notes, "\n")
	t.Logf("reported: %d lost, %d reverted\n%s", loss.Lost, loss.Reverted, notes)
	if strings.Contains(notes, "journal") || strings.Contains(notes, "unknown") {
		return
	}
	for _, id := range ids {
		if id == "the opt-out" {
			id = ",lost" // whose id the test does not know
		}
		if !strings.Contains(string(list), id) {
			t.Errorf("%s is not in the list of what was lost", id)
		}
	}
}

// tryBackup requires that a damaged backup is refused, or else is as good as the sound one.
func tryBackup(r *rig.Rig, backup []byte, random *rand.Rand) {
	faults := []fault{flipBit, cutTail, zeroSector}
	damaged, what := faults[random.IntN(len(faults))](random, slices.Clone(backup))
	out, err := r.Run("restore", "--check", r.Write("damaged.bak", string(damaged)))
	if err == nil {
		rig.Equal(r.T, "a backup with "+what, out, run(r, "restore", "--check", r.Write("sound.bak", string(backup))))
		return
	}
	empty := rig.New(r.T, setup)
	rig.Contains(r.T, fail(empty, "restore", filepath.Join(r.Dir, "damaged.bak")), "nothing was restored")
}
