package gateway

import (
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

const roomPoll = 100 * time.Millisecond

var errDiskFull = errors.New("the disk is full, so the gateway stopped without bringing its store up to date; " +
	"nothing that was acknowledged is lost: make room and start it again")

// awaitRoom holds back a store write that found the disk full. Pebble would give up on some, and retry others in a tight loop.
func (s *storage) awaitRoom() {
	s.log.Error("the disk is full; the store waits for room", "data_dir", s.folder.Path)
	s.awaitingRoom.Store(true)
	defer s.awaitingRoom.Store(false)
	s.folder.Release()
	for time.Sleep(roomPoll); s.folder.Room() == disk.None; {
		time.Sleep(roomPoll)
	}
}

// unlessDiskStaysFull waits for work, but not for longer than grace after ctx ends
// if the store is waiting for room. Such a write cannot be called off, so the
// work is left behind, which to the data is the same as a crash.
func (s *storage) unlessDiskStaysFull(ctx context.Context, grace time.Duration, work func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	var check <-chan time.Time
	for ended := ctx.Done(); ; {
		select {
		case err := <-done:
			return err
		case <-ended:
			ended = nil
			check = time.After(grace)
		case <-check:
			if s.awaitingRoom.Load() {
				return errDiskFull
			}
			check = time.After(roomPoll)
		}
	}
}
