package cluster

import (
	"crypto/rand"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// The cluster has one format in force, which covers its state, its journals and its shared log.
// It rises once every node is up and reads a later one, and it never falls. A node that
// cannot read it is refused when it reads the state. The journals then follow, one at a time.
//
// A node says what it reads at the end of its session's id. A field of its own would not do: a node of an
// earlier version drops the fields that it does not know, and the others would put them back without end.
// An id also lapses with its process, so nothing is assumed of a node that may since have been downgraded.

const formatSeparator = "-"

func newSessionID() string { return rand.Text() + formatSeparator + strconv.Itoa(store.Format) }

// readsFormat returns the newest format that the node reads, or zero while it is down.
func (m *member) readsFormat() int {
	if m.Session == "" {
		return 0
	}
	_, digits, _ := strings.Cut(m.Session, formatSeparator)
	format, err := strconv.Atoi(digits)
	if err != nil {
		return store.FirstFormat // the version that had no other does not say
	}
	return format
}

// commonFormat returns the newest format that every node is known to read.
func (c *clusterState) commonFormat() int {
	format := math.MaxInt
	for _, m := range c.Nodes {
		format = min(format, m.readsFormat())
	}
	return format
}

// raiseFormat waits for the least nodes that a cluster has, or the first of a new one would shut the others out.
func (c *clusterState) raiseFormat(leastNodes int) {
	if len(c.Nodes) >= leastNodes {
		c.Format = max(c.Format, c.commonFormat())
	}
}

// admitFormat raises the format for a store that a node brings, which any other may have to copy.
func (c *clusterState) admitFormat(format int) error {
	if format > c.Format && format > c.commonFormat() {
		return fmt.Errorf("its data has format %d, and the cluster has format %d; it joins once every other node is up and upgraded", format, c.Format)
	}
	c.Format = max(c.Format, format)
	return nil
}

// format returns the format that a host of the journal has last reported.
func (j *journalState) format() int { return max(j.Format, store.FirstFormat) }

// dueFormat returns the format that a journal's host should bring it to. A journal takes
// no submits while it is migrated, so one that is in use waits for those with lower numbers.
func (c *clusterState) dueFormat(number uint16) int {
	own := c.Journals[number]
	for other, j := range c.Journals {
		if own.Opened && other < number && j.Opened && j.Host != "" && j.format() < c.Format {
			return own.format()
		}
	}
	return c.Format
}
