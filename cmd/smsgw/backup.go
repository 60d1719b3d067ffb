package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/smsgw/smsgw/gateway"
)

type backupCmd struct {
	configFlag
	File    string  `arg:"" help:"The file to write, or - for standard output. An earlier backup there is replaced once the new one is whole."`
	Journal *uint16 `placeholder:"N" help:"In a cluster: the journal to save, as smsgw nodes lists them. The default is this node's."`
}

func (cmd *backupCmd) Help() string {
	return "The backup has every message that was acknowledged before it began, with its text, so only its owner may read it. The configuration is not in it."
}

func (cmd *backupCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	var summary gateway.BackupSummary
	save := func(w io.Writer) (err error) {
		if cmd.Journal != nil {
			summary, err = client.BackupJournal(ctx, *cmd.Journal, w)
		} else {
			summary, err = client.Backup(ctx, w)
		}
		return err
	}
	report := c.printf
	switch out, isFile := c.out.(*os.File); {
	case cmd.File == "-" && isFile && term.IsTerminal(int(out.Fd())):
		err = errors.New("a backup is binary; name a file, or pipe it to another command")
	case cmd.File == "-":
		err = save(c.out)
		report = c.warnf
	case !replaceable(cmd.File):
		err = fmt.Errorf("%s exists and is not a backup; name another file", cmd.File)
	default:
		err = writeWhole(cmd.File, func(f *os.File) error { return save(f) })
	}
	if errors.Is(err, gateway.ErrNotRunning) {
		return fmt.Errorf("%w. A stopped gateway's data folder can also simply be copied", err)
	} else if err != nil {
		// The gateway can only break the backup off. If damage is why, its status says so.
		status, statusErr := client.Status(ctx)
		if statusErr == nil {
			err = errors.Join(err, damageError(status.Damage))
		}
		return err
	}
	report("Saved %s, as of %s.\n", counted(summary.Messages, "message"), localTime(summary.Taken))
	return nil
}

// replaceable reports whether a path is missing, an empty file or a backup.
func replaceable(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err != nil // if it is more than missing, writing says why
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	start, err := io.ReadAll(io.LimitReader(f, int64(len(gateway.BackupMagic))))
	return err == nil && (len(start) == 0 || string(start) == gateway.BackupMagic)
}
