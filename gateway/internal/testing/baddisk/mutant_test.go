//go:build integration

package baddisk

import (
	"regexp"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestMutantThatDoesNotCheckTheJournalLosesMessagesInSilence(t *testing.T) {
	rig.ExpectCaught(t, "TestSeededDamageOnOneMachine", regexp.MustCompile(`lost in silence: [1-9].*`),
		rig.Mutation{File: "gateway/internal/storage/broker/files.go", Old: "len(report.Damage) > 0", New: "len(report.Damage) < 0"})
}
