package db

import (
	"context"

	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/migrate"
)

// A journal changes its format with a frame of its own. Whoever folds that frame stores all that
// came before it and then migrates the store, so every copy changes at the same point. The store's
// mark stays at that frame until the migration has ended, so after a kill it is the first to be replayed.

// formatEntry is the only entry of such a frame. Like padding, it is for no message.
func formatEntry(format int) journal.Entry { return journal.Entry{Position: format} }

// formatOf returns the format that a frame begins, or zero for an ordinary frame.
func formatOf(entries []journal.Entry) int {
	if len(entries) == 1 && entries[0].Message == 0 {
		return entries[0].Position
	}
	return 0
}

// FormatInForce returns the format of the journal and its store. It does not change once [DB.Lead] has returned.
func (d *DB) FormatInForce() int { return d.format }

// loadFormat also marks the store's folder, which may be another than the one that it was migrated in.
func (d *DB) loadFormat() error {
	state, err := d.Store.FormatState()
	if err != nil {
		return err
	}
	d.format = state.Format
	return d.Store.RequireFormat(d.format)
}

// raiseFormat moves a journal that has just been replayed to the format of the options, if that is a later one.
func (d *DB) raiseFormat(ctx context.Context) error {
	if d.Format <= d.format {
		return nil
	}
	// An earlier version would take the frame for padding, so it is shut out first.
	if err := d.Store.RequireFormat(d.Format); err != nil {
		return err
	}
	var frame journal.Frame
	frame.Add(formatEntry(d.Format))
	if err := d.append(ctx, &frame); err != nil {
		return err
	}
	return d.replayFrame(ctx, d.sequence, []journal.Entry{formatEntry(d.Format)})
}

// migrateStore may be called again after an error.
func (d *DB) migrateStore(ctx context.Context, format int) error {
	if err := d.storeAll(); err != nil {
		return err
	}
	if err := migrate.Run(ctx, d.Store, d.Migrations, format, d.Logger); err != nil {
		return err
	}
	d.format = format
	d.counts = d.Store.Counts()
	return nil
}
