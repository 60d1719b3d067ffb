package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type restoreCmd struct {
	configFlag
	File  string `arg:"" help:"The backup, or - for standard input."`
	Check bool   `help:"Only read the backup to its end, and say whether it is sound. This needs no configuration."`
}

func (cmd *restoreCmd) Help() string {
	return "The gateway goes on from the moment of the backup: what was waiting then is sent, even if the old gateway has sent it since."
}

func (cmd *restoreCmd) Run(ctx context.Context, c *console) error {
	in := c.in
	if cmd.File != "-" {
		f, err := os.Open(cmd.File)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		in = f
	}
	if cmd.Check {
		s, err := gateway.CheckBackup(in)
		if err == nil {
			c.printf("The backup is sound. It has %s, as of %s.\n", counted(s.Messages, "message"), localTime(s.Taken))
		}
		return err
	}
	dataDir, err := config.DataDir(cmd.Config)
	if err != nil {
		return err
	}
	s, err := gateway.Restore(ctx, in, dataDir, slog.New(slog.NewTextHandler(c.err, nil)))
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	c.printf("Restored %s into %s, as of %s.\n\n", counted(s.Messages, "message"), dataDir, localTime(s.Taken))
	c.printf("If the old gateway ran on after that, these may arrive a second time once this one starts:\n")
	c.printf("  at handsets:      %s that no carrier had taken yet\n", counted(s.Unsent, "message"))
	c.printf("  at applications:  the receipts or texts of %s, not yet acknowledged\n", counted(s.Owed, "message"))
	c.printf("Messages that it accepted after that are not here, and receipts that it took since will not come again.\n")
	c.printf("Make sure that it is stopped, then start this one.\n")
	return nil
}
