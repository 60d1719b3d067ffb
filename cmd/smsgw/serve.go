package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/systemd"
)

type serveCmd struct{ configFlag }

func (cmd *serveCmd) Help() string {
	return "SIGHUP reloads the configuration. SIGTERM or Ctrl-C drains the gateway and stops it."
}

func (cmd *serveCmd) Run(ctx context.Context, c *console) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP) // first, because by default it kills

	load := func() (*config.Config, error) { return config.Load(cmd.Config) }
	settings, err := load()
	if err != nil {
		return err
	}
	level := new(slog.LevelVar)
	level.Set(settings.Log.SlogLevel())
	logOptions := systemd.LogOptions{JSON: settings.Log.Format == "json", Level: level}
	log := slog.New(systemd.NewLogHandler(c.err, logOptions))
	if logOptions.JSON { // so that the error which ends the command is a line of JSON too
		c.err = slog.NewLogLogger(log.Handler(), slog.LevelError).Writer()
	}
	listeners, err := systemd.Listeners()
	if err != nil {
		return err
	}
	go tendHeap(ctx)
	systemd.Starting("Recovering the data folder")
	g, err := gateway.Open(ctx, settings, gateway.Options{Log: log, LogLevel: level, Listeners: listeners, Load: load, File: cmd.Config, Version: thisBuild().version})
	if err != nil {
		return err
	}
	smpp, http := g.Addresses()
	ready := []any{"smpp", smpp, "http", http, "data_dir", settings.DataDir, "version", thisBuild().version}
	if admin := g.AdminAddress(); admin != "" {
		ready = append(ready, "admin", admin)
	}
	if node := g.Node(); node != "" {
		ready = append(ready, "node", node)
	}
	log.Info("ready", ready...)
	go systemd.Supervise(ctx, g.Pulse)
	go func() {
		for range hangups {
			_, _ = g.Reload() // it logs the outcome
		}
	}()
	if err := g.Run(ctx); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}
