package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type repairCmd struct {
	configFlag
	Rebuild bool `help:"For a node of a cluster: set its files aside, so that it copies everything from the other nodes at its next start."`
	JSON    bool `help:"Print JSON."`
}

func (cmd *repairCmd) Help() string {
	return "The gateway must be stopped. The damaged files are kept in the data folder, and a sound folder is left as it is."
}

func (cmd *repairCmd) Run(ctx context.Context, c *console) error {
	dataDir, err := config.DataDir(cmd.Config)
	if err != nil {
		return err
	}
	var done gateway.Repaired
	if cmd.Rebuild {
		done, err = gateway.RebuildNode(dataDir)
	} else {
		done, err = gateway.Repair(ctx, dataDir, slog.New(slog.NewTextHandler(c.err, nil)))
	}
	switch {
	case errors.Is(err, gateway.ErrNode):
		return fmt.Errorf("%w, which is rebuilt from the others. On one of those, make sure that smsgw verify passes. "+
			"Then run smsgw repair --rebuild here", err)
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, done)
	case cmd.Rebuild:
		c.printf("This node's files are now in %s.\nStart it, and wait until smsgw nodes shows two copies of each journal.\n", done.KeptIn)
	case done.KeptIn == "":
		c.printf("Everything in %s was read, and nothing is damaged. Nothing was changed.\n", dataDir)
	default:
		c.repaired(done)
	}
	return nil
}

func (c *console) repaired(done gateway.Repaired) {
	for _, finding := range done.Damage {
		c.printf("%s\n", plain(finding.String()))
	}
	c.printf("\nThe store was rebuilt with %s. The old files are in %s.\n", counted(int(done.Messages), "message"), done.KeptIn)
	if done.Loss == nil {
		c.printf("Nothing was lost. Start the gateway.\n")
		return
	}
	c.printf("\n")
	c.loss(*done.Loss)
	c.printf("\nStart the gateway. It reports this loss until you run smsgw verify --acknowledge.\n")
}

func (c *console) loss(l gateway.Loss) {
	if l.Lost == 0 && len(l.Notes) == 0 {
		c.printf("The repair of %s saved every message, but perhaps not in its latest state:\n", localTime(l.RepairedAt))
	} else {
		c.printf("The repair of %s could not save everything:\n", localTime(l.RepairedAt))
	}
	if l.Lost > 0 {
		c.printf("  lost: %s\n", counted(l.Lost, "record"))
	}
	if l.Reverted > 0 {
		c.printf("  perhaps without their last events, so they may be sent or receipted again: %s\n", counted(l.Reverted, "record"))
	}
	if l.Lost+l.Reverted > 0 {
		c.printf("  their ids are in %s\n", l.List)
	}
	for _, note := range l.Notes {
		c.printf("  %s\n", plain(note))
	}
}

// damage prints what is wrong with each data folder, each followed by an empty line.
func (c *console) damage(folders []gateway.Damage) {
	for _, d := range folders {
		if d.Node != "" {
			c.printf("On node %s:\n", plain(d.Node))
		}
		for _, finding := range d.Files {
			c.printf("%s\n", plain(finding.String()))
		}
		if d.SetAside > 0 {
			c.printf("Set aside as unreadable: %s. Other messages go on.\n", counted(d.SetAside, "record"))
		}
		for _, l := range d.Losses {
			c.loss(l)
		}
		c.printf("\n")
	}
}

// damageError says what to do first, or is nil.
func damageError(folders []gateway.Damage) (err error) {
	for _, d := range folders {
		switch {
		case len(d.Files) > 0 && d.Node != "":
			return fmt.Errorf("stored data is damaged; stop node %s, and run smsgw repair there", plain(d.Node))
		case len(d.Files) > 0:
			return errors.New("stored data is damaged; stop the gateway, and run smsgw repair")
		case len(d.Losses) > 0:
			err = errors.New("data was lost; once you have dealt with that, run smsgw verify --acknowledge")
		}
	}
	return err
}
