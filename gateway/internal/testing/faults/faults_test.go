//go:build integration

package faults

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

var (
	seed   = flag.Uint64("seed", 0, "chooses the order of the faults, their victims and their moments; the default is a new one")
	rounds = flag.Int("rounds", 3, "how often TestFaults goes through the faults")
)

type fault struct {
	name   string
	strike func(tr *trial, victim *rig.Rig)
}

var (
	kill       = fault{"kill", (*trial).kill}
	pause      = fault{"pause", (*trial).pause}
	partition  = fault{"partition", (*trial).partition}
	wipe       = fault{"wipe", (*trial).wipe}
	restartAll = fault{"restart all", (*trial).restartAll}
	crash      = fault{"kill and start at once", (*trial).crash}
	restart    = fault{"stop and start", (*trial).restart}
)

func (tr *trial) kill(victim *rig.Rig) {
	tr.takeover(victim, victim.Kill)
	tr.linger()
	victim.Start()
}

func (tr *trial) wipe(victim *rig.Rig) {
	tr.takeover(victim, victim.Wipe)
	tr.linger()
	victim.Start()
}

func (tr *trial) crash(victim *rig.Rig) { tr.takeover(victim, victim.Crash) }

func (tr *trial) restart(victim *rig.Rig) {
	tr.takeover(victim, victim.Stop)
	victim.Start()
}

func (tr *trial) pause(victim *rig.Rig) {
	tr.awaitBind(victim)
	held := tr.watch.heldBy(victim)
	tr.watch.excuse(held)
	tr.takeover(victim, victim.Pause)
	tr.watch.forbid(victim, held)
	tr.linger()
	victim.Resume()
	tr.watch.awaitClosed(held)
}

func (tr *trial) partition(victim *rig.Rig) {
	tr.awaitBind(victim)
	held := tr.watch.heldBy(victim)
	tr.takeover(victim, func() { tr.Cut(victim) })
	tr.watch.forbid(victim, held)
	tr.watch.awaitClosed(held)
	rig.Equal(tr.t, "whether a node that is cut off says that it is ready", victim.Ready(), false)
	tr.linger()
	tr.Heal()
}

func (tr *trial) restartAll(victim *rig.Rig) {
	tr.takeover(victim, func() {
		for _, r := range tr.Nodes {
			r.Kill()
		}
		for _, i := range tr.random.Perm(len(tr.Nodes)) {
			tr.Nodes[i].Start()
		}
	})
}

// awaitBind makes sure that the victim has something to be fenced from.
func (tr *trial) awaitBind(victim *rig.Rig) {
	tr.t.Helper()
	rig.Eventually(tr.t, "node "+victim.Node+" to hold its share of the binds", func() bool { return len(tr.watch.heldBy(victim)) == binds/len(tr.Nodes) })
}

func (tr *trial) suffer(faults ...fault) {
	tr.t.Helper()
	for _, i := range tr.random.Perm(len(faults)) {
		victim := tr.Nodes[tr.random.IntN(len(tr.Nodes))]
		tr.t.Logf("== %s, with node %s as the victim", faults[i].name, victim.Node)
		tr.underLoad(func() { faults[i].strike(tr, victim) })
	}
}

// TestFaults is the full run.
func TestFaults(t *testing.T) {
	chosen := cmp.Or(*seed, 1+rand.Uint64N(1_000_000))
	t.Logf("to repeat this run: make test-cluster SEED=%d", chosen)
	tr := startTrialWithMoney(t, chosen)
	for range *rounds {
		tr.suffer(kill, pause, partition, wipe, restartAll, crash, restart)
	}
}

func TestOutsideClusterLosesNothingToEachFault(t *testing.T) {
	t.Parallel()
	chosen := cmp.Or(*seed, 7)
	t.Logf("the seed is %d", chosen)
	startTrialWithMoney(t, chosen).suffer(kill, pause, partition, wipe, restartAll)
}

func TestMutantWithoutFencingIsCaught(t *testing.T) {
	rig.ExpectCaught(t, "TestOutsideClusterLosesNothingToEachFault", regexp.MustCompile("fencing failed: .*"),
		rig.Mutation{File: "gateway/internal/cluster/node.go", Old: "return time.Since(n.started) < time.Duration(n.leaseEnd.Load())", New: "return true"},
		rig.Mutation{File: "gateway/internal/cluster/session.go", Old: "lose(errLapsed)", New: ""},
		rig.Mutation{File: "gateway/internal/storage/journal/journal.go", Old: ", jetstream.WithExpectLastSequence(j.last)", New: ""})
}
