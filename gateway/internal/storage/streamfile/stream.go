package streamfile

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

const (
	blocksFolder = "msgs"
	purgedFolder = "__new_msgs__" // takes its place at the end of a purge
	blockSuffix  = ".blk"
)

// Stream is the folder of one stream, or of one Raft group.
type Stream struct{ Dir string }

// Find returns the place of a stream in a server's folder. It may not exist.
func Find(root, name string) Stream { return Stream{Dir: filepath.Join(streamsFolder(root), name)} }

// Streams returns the streams in a server's folder.
func Streams(root string) ([]Stream, error) { return list(streamsFolder(root)) }

func streamsFolder(root string) string {
	return filepath.Join(root, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams")
}

func raftFolder(root string) string {
	return filepath.Join(root, server.JetStreamStoreDir, server.DEFAULT_SYSTEM_ACCOUNT, "_js_")
}

func list(dir string) (streams []Stream, err error) {
	entries, err := readFolder(dir)
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") { // a dot begins one that is being deleted
			streams = append(streams, Stream{Dir: filepath.Join(dir, entry.Name())})
		}
	}
	return streams, err
}

// readFolder takes a missing folder for an empty one.
func readFolder(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Name returns the name of the stream or group.
func (s Stream) Name() string { return filepath.Base(s.Dir) }

// blocksDir returns the folder whose blocks the server will use. It finishes a purge that was cut off, once that has written a block.
func (s Stream) blocksDir() string {
	purged := filepath.Join(s.Dir, purgedFolder)
	entries, _ := os.ReadDir(purged) // it is nearly always missing
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), blockSuffix) }) {
		return purged
	}
	return filepath.Join(s.Dir, blocksFolder)
}

// settings are what matters here of a stream's configuration.
type settings struct {
	Subjects    []string          `json:"subjects"`
	Replicas    int               `json:"num_replicas"`
	PersistMode string            `json:"persist_mode"`
	Metadata    map[string]string `json:"metadata"`
}

// takes reports whether a record can have a subject, as far as the first wildcard. A Raft log has none.
func (c settings) takes(subject []byte) bool {
	for _, pattern := range c.Subjects {
		wildcard := strings.IndexAny(pattern, "*>")
		if pattern == string(subject) || (wildcard >= 0 && len(subject) > wildcard && string(subject[:wildcard]) == pattern[:wildcard]) {
			return true
		}
	}
	return len(c.Subjects) == 0 && len(subject) == 0
}

func (s Stream) settingsPath() string { return filepath.Join(s.Dir, server.JetStreamMetaFile) }
func (s Stream) settingsSumPath() string {
	return filepath.Join(s.Dir, server.JetStreamMetaFileSum)
}

// settingsSum returns what the file of the checksum must hold.
func (s Stream) settingsSum(text []byte) []byte {
	return hex.AppendEncode(nil, binary.LittleEndian.AppendUint64(nil, checksumOf(newChecksum(s.Name()), text)))
}

// settings fails with a [damage.Error] where the server would pass the stream over, as if it did not exist.
func (s Stream) settings() (c settings, err error) {
	text, err := readNeeded(s.settingsPath())
	if err != nil {
		return c, err
	}
	sum, err := readNeeded(s.settingsSumPath())
	if err != nil {
		return c, err
	}
	if !bytes.Equal(sum, s.settingsSum(text)) || json.Unmarshal(text, &c) != nil {
		return c, damage.AsError(damage.Found(s.settingsPath(), "it does not match its checksum in %s", server.JetStreamMetaFileSum))
	}
	return c, nil
}

func readNeeded(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damage.AsError(damage.Found(path, "it is missing"))
	}
	return content, damage.OfRead(path, err)
}

// A block is one of a stream's files, in memory.
type block struct {
	path    string
	content []byte
	parser
	last bool
}

// eachBlock passes the blocks to visit, oldest first. The content is valid only during the call.
func (s Stream) eachBlock(visit func(block) error) error {
	entries, err := readFolder(s.blocksDir())
	if err != nil {
		return err
	}
	var numbers []int
	for _, entry := range entries {
		stem, isBlock := strings.CutSuffix(entry.Name(), blockSuffix)
		if number, err := strconv.Atoi(stem); isBlock && err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	takes := func([]byte) bool { return true }
	if settings, err := s.settings(); err == nil {
		takes = settings.takes
	}
	var buffer bytes.Buffer
	for i, number := range numbers {
		path := filepath.Join(s.blocksDir(), strconv.Itoa(number)+blockSuffix)
		err := readInto(&buffer, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a running server has trimmed it
		}
		if err != nil {
			return err
		}
		checksum := newChecksum(fmt.Sprintf("%s-%d", s.Name(), number))
		if err := visit(block{path: path, content: buffer.Bytes(), parser: parser{checksum: checksum, takes: takes}, last: i == len(numbers)-1}); err != nil {
			return err
		}
	}
	return nil
}

func readInto(buffer *bytes.Buffer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	buffer.Reset()
	_, err = buffer.ReadFrom(damage.Tolerant(f))
	return errors.Join(err, f.Close())
}
