//go:build integration

package faults

import (
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// firstRelease is the commit that wrote format 1.
const firstRelease = "271579b"

var releasedBinary = flag.String("released", "", "a binary of "+firstRelease+"; the default is to build one")

func buildFirstRelease(t *testing.T) string {
	t.Helper()
	if *releasedBinary != "" {
		return *releasedBinary
	}
	run := func(dir string, command ...string) string {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v; this check needs a clone with the whole history", strings.Join(command, " "), err)
		}
		return strings.TrimSpace(string(out))
	}
	dir := t.TempDir()
	run(run(".", "git", "rev-parse", "--show-toplevel"), "git", "archive", "--output", filepath.Join(dir, "source.tar"), firstRelease)
	run(dir, "tar", "-xf", "source.tar")
	run(dir, "go", "build", "-o", "smsgw", "./cmd/smsgw")
	return filepath.Join(dir, "smsgw")
}

func TestUpgradeNodeByNodeUnderLoad(t *testing.T) {
	released := buildFirstRelease(t)
	tr := newTrial(t, 1, rig.Setup{Account: "opt_out = true\n", Rest: "[retention]\nscrub_every = \"2s\"\n"})
	for _, r := range tr.Nodes {
		r.Binary = released
	}
	tr.Start()
	a, b, c := tr.Nodes[0], tr.Nodes[1], tr.Nodes[2]
	replace := func(r *rig.Rig, end func(), binary string) {
		tr.awaitCopies()
		end()
		r.Binary = binary
		r.Start()
		tr.awaitCopies()
	}
	const current = ""
	const kept, lifted = "447700901001", "447700901002"

	t.Log("== one node is upgraded, goes back, and is upgraded again with an empty disk, so it copies its stores from old nodes")
	tr.underLoad(func() {
		tr.setOptOut(b, kept, true)
		tr.trimJournals()
		replace(a, a.Stop, current)
		replace(a, a.Stop, released)
		replace(a, a.Wipe, current)
	})
	rig.Contains(t, a.Log(), "copying a store from its host")
	tr.expectOptOut(kept, true)
	tr.setOptOut(a, lifted, true)
	tr.setOptOut(c, lifted, false)
	tr.setOptOut(a, lifted, true)

	t.Log("== a second is upgraded, and the last old node copies its stores from new ones")
	tr.underLoad(func() {
		replace(b, b.Stop, current)
		replace(c, c.Wipe, released)
	})
	rig.Contains(t, c.Log(), "copying a store from its host")
	out, err := a.Run("nodes")
	rig.Must(t, err)
	t.Log("\n" + out)
	rig.Contains(t, out, "data format 1. It moves on once node c is upgraded.")

	t.Log("== the format waits for the last node, even while that is down")
	tr.underLoad(func() {
		c.Stop()
		tr.linger()
		rig.Equal(t, "the format", view(a).Format, 1)
		c.Binary = current
		c.Start()
		rig.Eventually(t, "every journal to have the newest format", func() bool {
			return !slices.ContainsFunc(view(a).Journals, func(j nodes.JournalView) bool { return j.Format != store.Format })
		})
	})
	tr.setOptOut(b, lifted, false)

	t.Log("== an old node is refused, with its folder and without, and the copies of its journal serve in the new format")
	tr.underLoad(func() {
		tr.awaitCopies()
		tr.takeover(c, c.Kill)
		c.Binary = released
		out, _ = c.Run("serve")
		rig.Contains(t, out, "and this smsgw reads up to 1; run the later version")
		rig.Must(t, os.RemoveAll(c.DataDir))
		out, _ = c.Run("serve")
		rig.Contains(t, out, "and this smsgw reads up to 1; upgrade this node")
		c.Binary = current
		c.Start()
		tr.awaitCopies()
	})
	tr.expectOptOut(kept, true)
	tr.expectOptOut(lifted, false)
}

func view(r *rig.Rig) nodes.View {
	return rig.Decode[nodes.View](r.T, r.Do(rig.Operator, http.MethodGet, "/v1/cluster", ""))
}

// trimJournals has every journal lose its first frames, so that an empty node must copy a store. An erasure
// brings that about: the journal begins a new file, and the first goes once no copy needs it.
func (tr *trial) trimJournals() {
	tr.t.Helper()
	for _, r := range tr.Nodes {
		tr.awaitSent(tr.mark(r, 0))
	}
	r := tr.Nodes[0]
	firstFiles, err := filepath.Glob(filepath.Join(r.DataDir, "nats/jetstream/*/streams/*_journal_*/msgs/*.blk"))
	rig.Must(tr.t, err)
	rig.Equal(tr.t, "the journals' files", len(firstFiles), len(tr.Nodes))
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	rig.Contains(tr.t, r.Do(rig.Operator, http.MethodPost, "/v1/erase", `{"number": "`+markNumber+`", "force": true}`).Body, `"erased"`)
	rig.Eventually(tr.t, "every journal to be trimmed", func() bool { return !slices.ContainsFunc(firstFiles, exists) })
}

// awaitCopies is what an operator waits for between two nodes.
func (tr *trial) awaitCopies() {
	tr.t.Helper()
	tr.AwaitReady()
	for _, r := range tr.Nodes {
		rig.Eventually(tr.t, "all nodes up, and two copies of each journal", func() bool {
			v := view(r)
			return !slices.ContainsFunc(v.Nodes, func(n nodes.NodeView) bool { return n.State != nodes.Up }) &&
				!slices.ContainsFunc(v.Journals, func(j nodes.JournalView) bool { return len(j.Copies) != 2 })
		})
	}
}

// setOptOut changes an opt-out at one node, and requires it to be so at all once that has answered.
func (tr *trial) setOptOut(at *rig.Rig, handset string, out bool) {
	tr.t.Helper()
	method := map[bool]string{true: http.MethodPut, false: http.MethodDelete}[out]
	rig.Equal(tr.t, "the status", at.Do(rig.App, method, "/v1/opt-outs/"+handset, "").Status, http.StatusNoContent)
	tr.expectOptOut(handset, out)
}

func (tr *trial) expectOptOut(handset string, out bool) {
	tr.t.Helper()
	for _, r := range tr.Nodes {
		found := r.Do(rig.App, http.MethodGet, "/v1/opt-outs/"+handset, "").Status == http.StatusOK
		rig.Equal(tr.t, "whether node "+r.Node+" has the opt-out of "+handset, found, out)
	}
}
