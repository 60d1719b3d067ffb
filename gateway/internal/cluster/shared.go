package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/sharedlog"
)

// compactsFrom is the first format whose nodes can read a shared log with gaps.
const compactsFrom = 2

// A journalSharedLog is the cluster's shared log as one journal uses it. It implements the engine's sharing.Log.
// How far the journal has applied it is kept in the cluster state, where the next host finds it.
type journalSharedLog struct {
	*sharedlog.Log
	host *hostedJournal

	imports  bool // the journal is of a gateway that ran on its own, so it has changes that the log lacks
	imported bool // and they have been written since
}

func newJournalSharedLog(h *hostedJournal) *journalSharedLog {
	j := h.journalState()
	return &journalSharedLog{Log: h.session.sharedLog, host: h, imports: j.Imported && !j.Opened}
}

// Read first writes what an imported journal has brought, so that nothing older in the log can undo it.
func (l *journalSharedLog) Read(ctx context.Context, after uint64, visit func([]shared.Change, uint64) error) error {
	if l.imports && !l.imported {
		changes, err := l.host.Engine().Shared.InForce(ctx)
		if err == nil {
			err = l.Append(ctx, changes)
		}
		if err != nil {
			return fmt.Errorf("giving the cluster this journal's opt-outs and pauses: %w", err)
		}
		l.imported = true
	}
	return l.Log.Read(ctx, after, visit)
}

func (l *journalSharedLog) Applied() uint64 { return l.host.journalState().SharedApplied }

func (l *journalSharedLog) SetApplied(position uint64) {
	l.host.updateStatus(func(s *copyStatus) { s.sharedApplied = position })
}

// NotifyOthers does not wait long for a journal that is away, since that catches up before it sends.
func (l *journalSharedLog) NotifyOthers(ctx context.Context) {
	h := l.host
	ask, cancel := context.WithTimeout(ctx, natsTimeout)
	defer cancel()
	var calls sync.WaitGroup
	for _, number := range h.session.latest.Load().journalNumbers() {
		if number == h.number {
			continue
		}
		calls.Go(func() {
			if err := h.session.askToCatchUp(ask, number); err != nil && ctx.Err() == nil {
				h.log.Info("another journal will apply an opt-out or a pause later", "other", number, "reason", err)
			}
		})
	}
	calls.Wait()
}

func (n *Node) askToCatchUp(ctx context.Context, number uint16) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, applySharedPath, nil)
	if err != nil {
		return err
	}
	response, err := n.Ask(ctx, number, request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("its host answered %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

// compactSharedLog is the job of the first journal's host. It does no harm if two overlap in a takeover.
func (h *hostedJournal) compactSharedLog() {
	sess := h.session
	for last := time.Now(); sleep.For(h.ctx, time.Second); {
		c := sess.latest.Load()
		if c.Format < compactsFrom || c.journalNumbers()[0] != h.number || time.Since(last) < sess.scrubEvery() {
			continue
		}
		err := sess.sharedLog.Compact(h.ctx, sess.sharedAppliedByAll)
		if err != nil && h.ctx.Err() == nil {
			h.log.Warn("lifted opt-outs stay in the shared log until the next try", "error", err)
		}
		last = time.Now()
	}
}

// sharedAppliedByAll answers from a cluster state that was read after the call, and so has every journal that was reading the log by then.
func (n *Node) sharedAppliedByAll(ctx context.Context) (uint64, error) {
	c := n.latest.Load()
	for range 2 { // the first renewal may have been under way
		for ; c == n.latest.Load(); n.renewSoon() {
			if !sleep.For(ctx, renewEvery/10) {
				return 0, ctx.Err()
			}
		}
		c = n.latest.Load()
	}
	position := uint64(math.MaxUint64)
	for _, j := range c.Journals {
		position = min(position, j.SharedApplied)
	}
	return position, nil
}
