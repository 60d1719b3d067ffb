package tablefile

import (
	"bytes"
	"cmp"
	"container/heap"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2/sstable/block"
)

// Merge passes the newest readable version of each key to visit, in order of
// key, and leaves out those that are deleted. visit may keep the entry.
func Merge(tables []*Survey, visit func(Entry) error) (err error) {
	var open cursors
	var deletions deletionSet
	waiting := slices.DeleteFunc(slices.Clone(tables), func(s *Survey) bool { return s.FirstKey == nil })
	slices.SortFunc(waiting, func(a, b *Survey) int { return bytes.Compare(a.FirstKey, b.FirstKey) })
	for _, s := range tables {
		deletions.ahead = append(deletions.ahead, s.deletions...)
	}
	slices.SortFunc(deletions.ahead, func(a, b rangeDeletion) int { return bytes.Compare(a.start, b.start) })
	defer func() {
		for _, c := range open {
			err = errors.Join(err, c.table.file.Close())
		}
	}()
	var last []byte
	for len(open) > 0 || len(waiting) > 0 {
		// A table is opened only once its keys are next, so that few are open at a time.
		if len(waiting) > 0 && (len(open) == 0 || bytes.Compare(waiting[0].FirstKey, open[0].entries[0].Key) <= 0) {
			if err := open.add(waiting[0]); err != nil {
				return err
			}
			waiting = waiting[1:]
			continue
		}
		e, err := open.take()
		if err != nil {
			return err
		}
		if bytes.Equal(e.Key, last) {
			continue
		}
		last = e.Key
		if e.isValue() && !deletions.covers(e) {
			if err := visit(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// A cursor is what is left to read of a table.
type cursor struct {
	table   *table
	entries []Entry
	blocks  []block.Handle
}

func (c *cursor) nextBlock() (err error) {
	c.entries, err = c.table.entries(c.blocks[0], true)
	c.blocks = c.blocks[1:]
	if err == nil && len(c.entries) == 0 {
		return errors.New(c.table.file.Name() + " reads differently each time; copy the data folder to another disk")
	}
	return err
}

// cursors is a heap, with the next entry of all on top.
type cursors []*cursor

func (h *cursors) add(s *Survey) error {
	t, err := openTable(s.path)
	if err != nil {
		return err
	}
	c := &cursor{table: t, blocks: s.blocks}
	if err := c.nextBlock(); err != nil {
		return errors.Join(err, t.file.Close())
	}
	heap.Push(h, c)
	return nil
}

func (h *cursors) take() (Entry, error) {
	c := (*h)[0]
	e := c.entries[0]
	c.entries = c.entries[1:]
	if len(c.entries) == 0 && len(c.blocks) == 0 {
		heap.Pop(h)
		return e, c.table.file.Close()
	}
	if len(c.entries) == 0 {
		if err := c.nextBlock(); err != nil {
			return e, err
		}
	}
	heap.Fix(h, 0)
	return e, nil
}

func (h *cursors) Len() int      { return len(*h) }
func (h *cursors) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *cursors) Push(c any)    { *h = append(*h, c.(*cursor)) }

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (h *cursors) Less(i, j int) bool {
	a, b := &(*h)[i].entries[0], &(*h)[j].entries[0]
	return cmp.Or(bytes.Compare(a.Key, b.Key), cmp.Compare(b.Sequence, a.Sequence)) < 0
}

// A deletionSet is asked about keys in ascending order.
type deletionSet struct{ ahead, current []rangeDeletion }

func (d *deletionSet) covers(e Entry) bool {
	for len(d.ahead) > 0 && bytes.Compare(d.ahead[0].start, e.Key) <= 0 {
		d.current = append(d.current, d.ahead[0])
		d.ahead = d.ahead[1:]
	}
	d.current = slices.DeleteFunc(d.current, func(r rangeDeletion) bool { return bytes.Compare(r.end, e.Key) <= 0 })
	return slices.ContainsFunc(d.current, func(r rangeDeletion) bool { return r.sequence > e.Sequence })
}
