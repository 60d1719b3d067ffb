package main

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/systemd"
)

type importCmd struct {
	Files  []string `arg:"" name:"kannel.conf" help:"Kannel's configuration, and that of smsbox or opensmppbox if it has its own."`
	Output string   `short:"o" default:"smsgw.toml" placeholder:"FILE" help:"The file to write, or - for standard output (default: ${default})."`
}

func (cmd *importCmd) Help() string {
	return "It lists each setting that it could not carry over, and never replaces a file that has been edited."
}

func (cmd *importCmd) Run(c *console) error {
	dataDir, group := "data", -1
	if path, _ := filepath.Abs(cmd.Output); path == systemConfig {
		dataDir = "/var/lib/smsgw"
		if g, err := user.LookupGroup("smsgw"); err == nil {
			group, _ = strconv.Atoi(g.Gid) // on Linux it is a number
		}
	}
	imported, err := gateway.ImportKannel(cmd.Files, dataDir)
	if err != nil {
		return err
	}
	if cmd.Output == "-" {
		c.printf("%s", imported.TOML)
	} else if old, _ := os.Stat(cmd.Output); old != nil && !unedited(cmd.Output, old) {
		return fmt.Errorf("%s exists already, and is left as it is; move it away, or name another file with --output", cmd.Output)
	} else if err := writeConfig(cmd.Output, imported.TOML, group); err != nil {
		return err
	}
	for _, note := range imported.Left {
		c.warnf("not carried over: %s\n", plain(note))
	}
	for _, warning := range imported.Warnings {
		c.warnf("warning: %s\n", plain(warning))
	}
	if cmd.Output != "-" {
		c.printf("Wrote %s, with %s left behind and %s.\nNext, read it and run: smsgw check --config %s\n",
			cmd.Output, counted(len(imported.Left), "setting"), counted(len(imported.Warnings), "warning"), shellWord(cmd.Output))
	}
	return nil
}

// unedited reports whether a file is empty, or as the package installed it.
func unedited(path string, info os.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return false
	}
	old, err := os.ReadFile(path)
	return err == nil && (len(old) == 0 || string(old) == systemd.PackagedConfig)
}
