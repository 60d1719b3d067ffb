package main

import (
	"context"
	"strings"
)

type holdArguments struct {
	configFlag
	Kind string `arg:"" enum:"carrier,account" help:"carrier or account."`
	Name string `arg:"" help:"Its name."`
}

type (
	pauseCmd  struct{ holdArguments }
	resumeCmd struct{ holdArguments }
	drainCmd  struct {
		configFlag
		Carrier string `arg:"" help:"The carrier's name."`
	}
)

func (cmd *pauseCmd) Run(ctx context.Context, c *console) error {
	return cmd.act(ctx, c, "pause", "is paused, also across restarts, until you resume it")
}

func (cmd *resumeCmd) Run(ctx context.Context, c *console) error {
	return cmd.act(ctx, c, "resume", "is back in use")
}

func (cmd *drainCmd) Run(ctx context.Context, c *console) error {
	return holdArguments{cmd.configFlag, "carrier", cmd.Carrier}.act(ctx, c, "drain", "takes no new messages until you resume it; its receipts still come")
}

func (h holdArguments) act(ctx context.Context, c *console, action, result string) error {
	client, err := h.client()
	if err != nil {
		return err
	}
	if err := client.Hold(ctx, h.Kind, h.Name, action); err != nil {
		return err
	}
	c.printf("The %s %s %s.\n", h.Kind, h.Name, result)
	if h.Kind != "carrier" || action == "resume" {
		return nil
	}
	impact, err := client.Impact(ctx, h.Name)
	if err != nil {
		c.warnf("warning: it is not known whether its routes have another carrier: %v\n", err)
	}
	stopped := impact.Drain
	if action == "pause" {
		stopped = impact.Pause
	}
	if len(stopped) > 0 {
		c.warnf("warning: no other carrier takes the messages of these routes, so they wait until you resume it: %s\n", plain(strings.Join(stopped, ", ")))
	}
	return nil
}
