//go:build integration

package e2e

import (
	"regexp"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// These show that the ledger tests can fail. Each waits out rig.Patience for what was lost, so they are left to make mutants.

const writer = "gateway/internal/storage/db/writer.go"

var ledgerLoss = regexp.MustCompile(`\{Accepted:.*(Unsent|Untold|InboundMissing):[1-9].*\}`)

func TestMutantThatDoesNotSyncLosesMessagesInPowerCuts(t *testing.T) {
	t.Parallel()
	rig.ExpectCaught(t, "TestOutsidePowerCutsUnderLoadLoseNothing", ledgerLoss,
		rig.Mutation{File: "gateway/internal/storage/broker/broker.go", Old: "SyncAlways: true", New: "SyncAlways: false"},
		// The journal itself must be there after the cut, or the gateway refuses to start and the ledger has no say.
		rig.Mutation{File: writer, Old: `"sync"`, New: `"sync"; "syscall"`},
		rig.Mutation{File: writer, Old: "var helpers sync.WaitGroup", New: "syscall.Sync(); var helpers sync.WaitGroup"})
}

// A kill leaves what was written but not synced, so here the answers must go out before the write.
func TestMutantThatAnswersBeforeItWritesLosesMessagesInKills(t *testing.T) {
	t.Parallel()
	const write = "err = d.write(ctx, b)"
	rig.ExpectCaught(t, "TestKillsUnderLoadLoseNothing", ledgerLoss,
		rig.Mutation{File: writer, Old: write, New: `
			answerAll(b.answers, nil)
			b.answers = nil
			time.Sleep(100 * time.Millisecond) // a slow disk, so that a kill is sure to fall between the two
			` + write})
}
