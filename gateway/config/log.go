package config

import "log/slog"

// Log is the [log] table.
type Log struct {
	Format string `toml:"format" default:"text" enum:"text json" doc:"How each line is written: as key=value pairs, or as one JSON object. A change needs a restart."`
	Level  string `toml:"level" default:"info" enum:"debug info warn error" doc:"The lowest level that is logged."`
}

// SlogLevel returns Level as package slog has it.
func (l Log) SlogLevel() slog.Level {
	return map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}[l.Level]
}
