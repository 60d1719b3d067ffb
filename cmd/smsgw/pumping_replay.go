package main

import (
	"fmt"
	"os"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type pumpingReplayCmd struct {
	File     string          `arg:"" help:"CSV with the columns accepted_at and to, such as smsgw search --csv writes; - for standard input."`
	Country  string          `help:"The country of the file's national numbers, if it has any."`
	Learning config.Duration `placeholder:"3d" help:"How long the guard only learns, from the first message."`
	Summary  bool            `help:"Also print the totals and the incidents, to standard error."`
}

func (cmd *pumpingReplayCmd) Run(c *console) error {
	in := c.in
	if cmd.File != "-" {
		file, err := os.Open(cmd.File)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it is only read
		in = file
	}
	s, err := gateway.ReplayPumping(in, c.out, cmd.Country, cmd.Learning.Duration)
	if err != nil {
		return fmt.Errorf("%s: %w", cmd.File, err)
	}
	if !cmd.Summary {
		return nil
	}
	c.warnf("Of %s, %d came while the guard was learning, and %d would have been blocked.\n", counted(s.Messages, "message"), s.Learning, s.Blocked)
	for _, in := range s.Incidents {
		c.warnf("%s  %s %s: %d blocked for %s\n", localTime(in.Began.UTC()), plain(in.Account), in.Range, in.Blocked, in.Reason)
	}
	return nil
}
