package search

import (
	"context"
	"errors"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Name identifies the indices that the exporter writes to.
func (x *Exporter) Name() string { return ExportName(x.config) }

// AwaitWrite returns once the write that is in flight has ended. After that, the
// exporter sends nothing that the local store had lost before the call.
func (x *Exporter) AwaitWrite(ctx context.Context) error {
	return x.betweenWrites(ctx, func(context.Context) error { return nil })
}

// Erase deletes the documents to or from a number, but for some. The local store must have lost them already.
func (x *Exporter) Erase(ctx context.Context, number string, keep []timeline.ID) (deleted int, err error) {
	err = x.betweenWrites(ctx, func(ctx context.Context) (err error) {
		deleted, err = x.index.Erase(ctx, number, keep)
		return err
	})
	return deleted, err
}

func (x *Exporter) betweenWrites(ctx context.Context, do func(context.Context) error) error {
	if !x.Healthy() {
		return errors.New("elasticsearch is failing")
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	select {
	case x.writing <- struct{}{}:
		defer func() { <-x.writing }()
		return do(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}
