package streamfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// What a Raft group keeps beside its log.
const (
	snapshotsFolder = "snapshots"
	snapshotName    = "snap.%d.%d" // term, index
	peersFile       = "peers.idx"
)

// checkGroup checks a Raft log, which is synced at each write and must go on from its snapshot.
// A node whose log was cut would still vote, and could help to elect a leader that lacks acknowledged entries.
func (c *checker) checkGroup(group Stream) error {
	if _, err := os.Stat(group.blocksDir()); errors.Is(err, fs.ErrNotExist) {
		return nil // the log is in memory
	}
	snapshot, err := readSnapshot(group)
	if c.Running && errors.Is(err, fs.ErrNotExist) {
		err = nil // a newer one has replaced it
	}
	if damage.Is(err) {
		c.Damage = append(c.Damage, damage.FindingsOf(err)...)
		return nil
	}
	if err != nil {
		return err
	}
	if settings, err := group.settings(); err == nil { // the server does not need them, and they only name the stream here
		c.flushed[settings.Metadata["stream"]] = snapshot.streamEnd()
	}
	found, err := c.checkBlocks(group, everything, snapshot.index+1)
	if err != nil || c.Running || snapshot.index > 0 || found.records == 0 {
		return err
	}
	err = checkPeers(group) // without a snapshot, the server takes the size of the group from these
	if damage.Is(err) {
		c.Damage = append(c.Damage, damage.FindingsOf(err)...)
		return nil
	}
	return err
}

type snapshot struct {
	index uint64 // of the last entry that it covers
	state []byte
}

// readSnapshot returns a group's latest snapshot, or the zero value. One is a term and an
// index in 8 octets each, the length of the peers in 4, those, the state, and a checksum.
func readSnapshot(group Stream) (snapshot, error) {
	dir := filepath.Join(group.Dir, snapshotsFolder)
	entries, err := readFolder(dir)
	var latest string
	var latestTerm, latestIndex uint64
	for _, entry := range entries {
		var term, index uint64
		_, _ = fmt.Sscanf(entry.Name(), snapshotName, &term, &index) // the next line finds out
		named := entry.Name() == fmt.Sprintf(snapshotName, term, index)
		if named && (term > latestTerm || (term == latestTerm && index > latestIndex)) {
			latest = entry.Name()
			latestTerm = term
			latestIndex = index
		}
	}
	if err != nil || latest == "" {
		return snapshot{}, err
	}
	path := filepath.Join(dir, latest)
	content, err := os.ReadFile(path)
	if err != nil {
		return snapshot{}, damage.OfRead(path, err)
	}
	const peersStart = 20
	le, end := binary.LittleEndian, len(content)-checksumLength
	if end < peersStart || checksumOf(newChecksum(group.Name()), content[:end]) != le.Uint64(content[end:]) {
		return snapshot{}, damage.AsError(damage.Found(path, "it does not match its checksum"))
	}
	stateStart := min(peersStart+int(le.Uint32(content[16:])), end)
	return snapshot{index: le.Uint64(content[8:]), state: content[stateStart:end]}, nil
}

// streamEnd returns the last sequence of the stream whose snapshot this is, or zero. A stream is synced before one is taken.
func (s snapshot) streamEnd() uint64 {
	state, err := server.DecodeStreamState(s.state)
	if err != nil {
		return 0
	}
	return state.LastSeq
}

// checkPeers can check only the shape of the file, which has no checksum: the size
// of the group in 4 octets, the number of known peers in 4, their ids, and 2 more.
func checkPeers(group Stream) error {
	const idLength, fixedLength = 8, 10
	path := filepath.Join(group.Dir, peersFile)
	content, err := readNeeded(path)
	if err != nil {
		return err
	}
	if len(content) < fixedLength || len(content) != fixedLength+idLength*int(binary.LittleEndian.Uint32(content[4:])) {
		return damage.AsError(damage.Found(path, "its length does not fit the peers that it lists"))
	}
	return nil
}
