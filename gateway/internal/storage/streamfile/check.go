package streamfile

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// Need is what the reader of a stream without holes cannot do without.
type Need struct {
	Stream       string
	From         uint64 // every record from this sequence on, unless it is zero
	MayBeMissing bool   // the reader has all that was written, and would begin a new stream
}

// Options say what [Check] cannot learn from the files.
type Options struct {
	Needs []Need
	// Disposable names the streams that hold nothing of their own. They are never synced, so even their settings may be torn.
	Disposable []string
	// Running says that the server is at work on the files. Records come and go meanwhile, so only those that are there are checked.
	Running bool
}

// Report is what [Check] has found.
type Report struct {
	// Damage is to what was synced. A server that started on it would lose records.
	Damage []damage.Finding
	// Warnings are of what a power cut can leave, and of files that nothing depends on.
	Warnings []damage.Finding
}

// Check reads every stream and Raft log in a server's folder, which may be missing.
func Check(root string, o Options) (Report, error) {
	c := &checker{Options: o, root: root, flushed: make(map[string]uint64)}
	groups, err := list(raftFolder(root))
	if err != nil {
		return c.Report, err
	}
	for _, group := range groups {
		if err := c.checkGroup(group); err != nil {
			return c.Report, err
		}
	}
	streams, err := c.expectedStreams()
	if err != nil {
		return c.Report, err
	}
	for _, stream := range streams {
		if err := c.checkStream(stream); err != nil {
			return c.Report, err
		}
	}
	return c.Report, nil
}

type checker struct {
	Options
	Report
	root    string
	flushed map[string]uint64 // by replicated stream: the last sequence that its Raft log no longer covers
}

// expectedStreams are those that have a folder or an end mark, or are needed.
func (c *checker) expectedStreams() ([]Stream, error) {
	streams, err := Streams(c.root)
	if err != nil {
		return nil, err
	}
	expect := func(name string) {
		if stream := Find(c.root, name); !slices.Contains(streams, stream) {
			streams = append(streams, stream)
		}
	}
	for _, need := range c.Needs {
		if !need.MayBeMissing {
			expect(need.Stream)
		}
	}
	entries, err := readFolder(c.root)
	for _, entry := range entries {
		if name, isMark := strings.CutSuffix(entry.Name(), endMarkSuffix); isMark {
			expect(name)
		}
	}
	return streams, err
}

func (c *checker) needOf(s Stream) Need {
	for _, need := range c.Needs {
		if need.Stream == s.Name() {
			return need
		}
	}
	return Need{MayBeMissing: true}
}

func (c *checker) checkStream(s Stream) error {
	settings, settingsErr := s.settings()
	if settingsErr != nil && !damage.Is(settingsErr) {
		return settingsErr
	}
	disposable := slices.Contains(c.Disposable, s.Name())
	synced := everything
	if disposable || settings.PersistMode == "async" {
		synced = 0
	} else if settings.Replicas > 1 {
		synced = c.flushed[s.Name()]
	}
	need := c.needOf(s)
	found, err := c.checkBlocks(s, synced, need.From)
	if err != nil {
		return err
	}
	if c.Running {
		return nil
	}
	if found.last == 0 && !need.MayBeMissing {
		c.Damage = append(c.Damage, damage.Found(s.Dir, "it is missing or empty, and the store is not complete without it"))
		return nil
	}
	if found.records > 0 && !disposable {
		c.Damage = append(c.Damage, damage.FindingsOf(settingsErr)...)
	} else { // the server may have died as it made the stream
		c.Warnings = append(c.Warnings, damage.FindingsOf(settingsErr)...)
	}
	end, err := ReadEndMark(c.root, s.Name())
	if damage.Is(err) {
		c.Warnings = append(c.Warnings, damage.FindingsOf(err)...)
		err = nil
	}
	if found.records > 0 && need.From > 0 {
		end = max(end, need.From-1)
	}
	if end > found.last {
		c.Damage = append(c.Damage, damage.Found(found.lastFile, "it ends with record %d, and %d was acknowledged", found.last, end))
	}
	return err
}

// everything is how far a stream is synced that syncs each write.
const everything = ^uint64(0)

// contents is what a stream's blocks hold.
type contents struct {
	records     int
	last        uint64 // the highest sequence, also of a deleted record
	lastDeleted uint64
	lastFile    string
}

// checkBlocks takes bad bytes for damage if they hold a sequence up to synced, unless they may be a torn last write.
// If needed is not zero, every record from that sequence on must be there.
func (c *checker) checkBlocks(s Stream, synced, needed uint64) (contents, error) {
	found := contents{lastFile: s.blocksDir()}
	before := len(c.Damage)
	next := needed // the first from there on that has not been seen
	err := s.eachBlock(func(b block) error {
		found.lastFile = b.path
		reported := false
		for span := range b.spans(b.content) {
			if span.sound {
				found.add(span.Record)
				if span.Sequence == next && !span.Deleted {
					next++
				}
				continue
			}
			finding := damage.Found(b.path, "%d bytes at offset %d are no valid record", len(span.raw), span.offset)
			mayBeTorn := b.last && span.offset+len(span.raw) == len(b.content)
			switch {
			case reported:
			case mayBeTorn || found.last >= synced:
				c.Warnings = append(c.Warnings, finding)
			default:
				c.Damage = append(c.Damage, finding)
			}
			reported = true
		}
		return nil
	})
	if err != nil || needed == 0 || c.Running || len(c.Damage) > before {
		return found, err
	}
	switch {
	case found.lastDeleted >= needed:
		c.Damage = append(c.Damage, damage.Found(s.blocksDir(), "it is needed from record %d on, but was trimmed up to %d; what it was trimmed for is lost or out of date", needed, found.lastDeleted))
	case next <= found.last:
		c.Damage = append(c.Damage, damage.Found(s.blocksDir(), "record %d is needed and missing", next))
	}
	return found, nil
}

func (c *contents) add(r Record) {
	c.last = max(c.last, r.Sequence)
	if r.Deleted {
		c.lastDeleted = max(c.lastDeleted, r.Sequence)
	} else {
		c.records++
	}
}
