package main

import (
	"context"
	"log/slog"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type serveCmd struct{ configFlag }

func (cmd *serveCmd) Run(ctx context.Context, c *console) error {
	load := func() (*config.Config, error) { return config.Load(cmd.Config) }
	settings, err := load()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(c.err, nil))
	g, err := gateway.Open(ctx, settings, gateway.Options{Log: log, Load: load})
	if err != nil {
		return err
	}
	smpp, http := g.Addresses()
	log.Info("ready", "smpp", smpp, "http", http, "data_dir", settings.DataDir)
	return g.Run(ctx)
}
