package baddisk

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
)

// prepareCluster returns the folders of three nodes that were stopped once, and later killed together.
func prepareCluster(t *testing.T, restart bool) ([]files, promises) {
	c, p := rig.NewCluster(t, setup), make(promises)
	c.Carrier.SetDown(true)
	c.Start()
	for _, node := range c.Nodes {
		p.submit(node, 30)
	}
	run(c.Nodes[0], "opt-outs", "--account", rig.App, "--add", optedOut)
	if restart { // so that the stores have tables, and the Raft groups snapshots
		for _, node := range c.Nodes {
			rig.Must(t, node.Process().Signal(syscall.SIGTERM))
		}
		for _, node := range c.Nodes {
			rig.Must(t, node.Wait())
		}
		c.Start()
		for _, node := range c.Nodes {
			p.submit(node, 30)
		}
	}
	for _, node := range c.Nodes {
		node.Pause()
	}
	var folders []files
	for _, node := range c.Nodes {
		node.Kill()
		folders = append(folders, readFiles(t, node.DataDir))
	}
	return folders, p
}

func TestSeededDamageInACluster(t *testing.T) {
	t.Parallel()
	if *seeds < 20 {
		return // each takes a lease or two, so a short run has TestNodeWithADamagedLogStaysOutAndIsRebuilt instead
	}
	folders, p := prepareCluster(t, true)
	for seed := *firstSeed; seed < *firstSeed+*seeds/4; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			victim := random.IntN(len(folders))
			damaged := slices.Clone(folders)
			damaged[victim], _ = folders[victim].damaged(t, seed, random)
			followClusterRunbook(t, damaged, victim, p)
		})
	}
}

func TestNodeWithADamagedLogStaysOutAndIsRebuilt(t *testing.T) {
	t.Parallel()
	folders, p := prepareCluster(t, false)
	longest := ""
	for path, content := range folders[0] {
		if strings.Contains(path, "_js_/S-") && strings.HasSuffix(path, ".blk") && len(content) > len(folders[0][longest]) {
			longest = path
		}
	}
	folders[0][longest][len(folders[0][longest])/4] ^= 1
	victim := followClusterRunbook(t, folders, 0, p)
	rig.Contains(t, victim.Log(), longest+" is damaged")
}

// followClusterRunbook starts a cluster with one damaged node, which it rebuilds if it is told to. Nothing may be lost.
func followClusterRunbook(t *testing.T, folders []files, damaged int, p promises) *rig.Rig {
	c := rig.NewCluster(t, setup)
	c.Carrier.SetDown(true)
	victim, witness := c.Nodes[damaged], c.Nodes[(damaged+1)%len(c.Nodes)]
	for i, node := range c.Nodes {
		folders[i].write(t, node.DataDir)
		node.TryStart()
	}
	outcome := "harmless"
	rig.Eventually(t, "the damaged node to serve or to end", func() bool { return victim.Ended() || victim.Ready() })
	if victim.Ended() {
		outcome = "refused to start"
		expectRefusal(victim)
	} else if out := verify(witness); out != "" {
		outcome = "found by verify"
		rig.Contains(t, out, "is damaged", "stop node "+victim.Node)
		victim.Stop()
	}
	t.Log("outcome:", outcome)
	if outcome != "harmless" {
		rig.Equal(t, "what verify finds on the others", verify(witness), "")
		rig.Eventually(t, "verify to say that the stopped node was not read", func() bool {
			out, err := witness.Run("verify")
			return err == nil && strings.Contains(out, "Node "+victim.Node+" is down, so its files were not read.")
		})
		rig.Contains(t, fail(victim, "repair"), "--rebuild")
		run(victim, "repair", "--rebuild")
		victim.Start()
	}
	c.AwaitReady()
	rig.Equal(t, "what verify finds", verify(victim), "")

	var found map[string]index.Message
	rig.Eventually(t, "every message", func() bool { // a search leaves out a journal that is moving home
		found = stored(victim)
		return len(found) >= len(p)
	})
	missing, changed := p.broken(found)
	if len(missing)+len(changed) > 0 {
		t.Fatalf("lost in silence: %d missing and %d changed", len(missing), len(changed))
	}
	rig.Contains(t, run(victim, "opt-outs", "--account", rig.App), optedOut)
	carrier := newSink(c.Carrier)
	c.Carrier.SetDown(false)
	carrier.awaitQueued(t, found)
	return victim
}

// verify waits until every journal answers, and returns what the command printed if it failed.
func verify(r *rig.Rig) (complaint string) {
	rig.Eventually(r.T, "smsgw verify to reach every journal", func() bool {
		if !r.Ready() {
			return false
		}
		out, err := r.Run("verify")
		complaint = out
		if err == nil {
			complaint = ""
		}
		if err != nil && !strings.Contains(out, "accepted ") {
			time.Sleep(time.Second / 2) // each try costs a process
			return false
		}
		return true
	})
	return complaint
}
