//go:build integration

package cluster_test

import (
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// It is with the slow tests, because NATS compacts its replication logs only every two minutes or so.
func TestOutsideErasedTextLeavesEveryNodesFiles(t *testing.T) {
	t.Parallel()
	const words, handset = "Zq7 Xk2 Vw9 Jm4", "447700900666"
	cl := rig.StartCluster(t, rig.Setup{Account: "opt_out = true", Rest: "[retention]\nscrub_every = \"1s\"\n"})
	awaitCopies(cl.Nodes[0], 3)
	holding := func(text, folder string) (files []string) {
		for _, r := range cl.Nodes {
			_ = filepath.WalkDir(filepath.Join(r.DataDir, folder), func(path string, entry fs.DirEntry, err error) error { // files come and go meanwhile
				if err != nil || !entry.Type().IsRegular() || entry.Name() == "reserve" {
					return nil
				} else if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
					files = append(files, path)
				}
				return nil
			})
		}
		return files
	}
	app := cl.Nodes[0].Bind()
	id := app.Submit(rig.SMS("447700900001", words))
	cl.Carrier.Take().Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	cl.Nodes[0].Await(id, "delivered", "notified")
	rig.Equal(t, "whether the text is in at least three files", len(holding(words, "")) >= 3, true)

	inSharedLog := func() []string {
		return slices.DeleteFunc(holding(handset, "nats"), func(path string) bool { return !strings.Contains(path, "_decrees") })
	}
	optOut := "/v1/opt-outs/" + handset
	rig.Equal(t, "the status", cl.Nodes[1].Do(rig.App, http.MethodPut, optOut, "").Status, http.StatusNoContent)
	rig.Eventually(t, "the opt-out to be in each node's shared log", func() bool { return len(inSharedLog()) == 3 })
	rig.Equal(t, "the status", cl.Nodes[2].Do(rig.App, http.MethodDelete, optOut, "").Status, http.StatusNoContent)
	rig.Eventually(t, "the lifted opt-out to leave the shared log", func() bool { return len(inSharedLog()) == 0 })

	rig.Contains(t, cl.Nodes[2].Do(rig.Operator, http.MethodPost, "/v1/erase", `{"number": "447700900001"}`).Body, `"erased":1`)
	for end := time.Now().Add(6 * time.Minute); len(holding(words, "")) > 0; time.Sleep(time.Second) {
		if time.Now().After(end) {
			t.Fatalf("the text is still in %q", holding(words, ""))
		}
	}
}
