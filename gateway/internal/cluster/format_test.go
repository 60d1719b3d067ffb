package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func firstState() *clusterState {
	return &clusterState{Format: store.FirstFormat, Nodes: map[string]*member{}, Journals: map[uint16]*journalState{}, Binds: map[string][]*bindSlot{}}
}

// started is a node whose process has just begun a session.
func started(node, session string) *localStatus {
	return &localStatus{identity: identity{ID: node}, member: member{Session: session, Folder: node}, leastNodes: 3}
}

func TestFormatRisesOnlyWhenEveryNodeIsUpAndReadsIt(t *testing.T) {
	c := firstState()
	step := func(what string, local *localStatus, want int) {
		t.Helper()
		rig.Must(t, c.assignRoles(local))
		rig.Equal(t, "the format after "+what, c.Format, want)
	}
	step("the first node of a new cluster", started("a", "A-2"), 1)
	step("the second", started("b", "B-2"), 1)
	step("a third of the first version", started("c", "C"), 1)

	stopping := started("b", "B-2")
	stopping.leaving = true
	step("an upgraded node has stopped", stopping, 1)
	step("the last was upgraded meanwhile", started("c", "C2-3"), 1)
	step("the stopped one is back, downgraded", started("b", "B2"), 1)
	step("it is upgraded again", started("b", "B3-3"), 2)
	step("all read a still later one", started("a", "A2-3"), 3)
	stopping = started("a", "A2-3")
	stopping.leaving = true
	step("a node has stopped again", stopping, 3)
}

func TestSessionSaysWhatThisVersionReads(t *testing.T) {
	rig.Equal(t, "the format", (&member{Session: newSessionID()}).readsFormat(), store.Format)
}

// A field that a node of the first version drops would have every node rewrite the state without a pause.
func TestStateOfTheFirstFormatHasNoLaterField(t *testing.T) {
	type firstJournal struct {
		Home, Host, Keepers, Begin, Brought, Settled, Decreed, Exported json.RawMessage
	}
	type firstMember struct {
		Run, Beat, Lease, Since, Away, Retiring, Folder, Version, Digests, Carriers, Wanted json.RawMessage
	}
	var first struct {
		Format, ID, Binds json.RawMessage
		Nodes             map[string]firstMember
		Journals          map[string]firstJournal
	}
	c, local := firstState(), started("a", newSessionID())
	local.copies = map[uint16]copyStatus{2: {copyState: copyState{FirstNeeded: 1}, known: true, opened: true, format: store.FirstFormat}}
	for range 3 {
		rig.Must(t, c.assignRoles(local))
	}
	rig.Equal(t, "whether the journal is open", c.Journals[2].Opened, true)
	text, err := json.Marshal(c)
	rig.Must(t, err)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	rig.Must(t, decoder.Decode(&first))
}

func TestJournalsInUseChangeFormatOneAtATime(t *testing.T) {
	c := firstState()
	c.Format = 2
	c.Journals = map[uint16]*journalState{1: {Opened: true}, 2: {Opened: true, Host: "a"}, 3: {Opened: true, Host: "b"}, 4: {Host: "c"}}
	due := func() []int { return []int{c.dueFormat(2), c.dueFormat(3), c.dueFormat(4)} }
	rig.Equal(t, "the formats, with a journal that has no host and one that is new", due(), []int{2, 1, 2})
	c.Journals[2].Format = 2
	rig.Equal(t, "the formats once the first has changed", due(), []int{2, 2, 2})
}

func TestDataOfALaterFormatWaitsForTheOtherNodes(t *testing.T) {
	join := func(othersSession string) (*clusterState, error) {
		c, appliance := firstState(), started("a", "A-2")
		appliance.identity.imported = importedStore{journal: 1, begin: 9, format: 2}
		rig.Must(t, c.assignRoles(started("b", othersSession)))
		return c, c.assignRoles(appliance)
	}
	_, err := join("B")
	rig.Contains(t, fmt.Sprint(err), "its data has format 2, and the cluster has format 1")
	c, err := join("B-2")
	rig.Must(t, err)
	rig.Equal(t, "the format", c.Format, 2)
}
