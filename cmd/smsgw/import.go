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
	return "It lists each setting that it could not carry over, and ends with what needs action. It never replaces a file that has been edited."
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
	cmd.report(c, imported)
	return nil
}

// report ends with what needs action, since the end is what stays on the screen.
func (cmd *importCmd) report(c *console, imported *gateway.Imported) {
	labels := make(map[string]string)
	needsAction := make(map[string]bool)
	for _, note := range imported.Actions {
		needsAction[note] = true
	}
	list := func(label string, notes []string) {
		for _, note := range notes {
			labels[note] = label
			if !needsAction[note] {
				c.warnf("%s: %s\n", label, plain(note))
			}
		}
	}
	list("not carried over", imported.Left)
	list("warning", imported.Warnings)
	if cmd.Output != "-" {
		c.printf("Wrote %s, with %s left behind and %s.\n", cmd.Output, counted(len(imported.Left), "setting"), counted(len(imported.Warnings), "warning"))
		c.printf("The operator %q can open the console; the new password is in the file.\n", imported.Operator)
		c.printf("Next, read it and run: smsgw check --config %s\n", shellWord(cmd.Output))
	}
	if len(imported.Actions) == 0 {
		c.warnf("\nNothing needs action.\n")
		return
	}
	c.warnf("\nNeeds action before you switch (%d):\n", len(imported.Actions))
	for _, note := range imported.Actions {
		c.warnf("%s: %s\n", labels[note], plain(note))
	}
}

// unedited reports whether a file is empty, or as the package installed it.
func unedited(path string, info os.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return false
	}
	old, err := os.ReadFile(path)
	return err == nil && (len(old) == 0 || string(old) == systemd.PackagedConfig)
}
