package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type manCmd struct{}

const manEnd = `.SH FILES
.TP
.I ` + systemConfig + `
The configuration. Its keys are described in \fI/usr/share/doc/smsgw/configuration.md\fR.
.TP
.I /var/lib/smsgw
The messages, and the socket through which commands reach the running gateway.
.SH ENVIRONMENT
.TP
.B SMSGW_CONFIG
Stands in for \fB\-\-config\fR.
.SH EXIT STATUS
0 on success, 1 on failure, 2 for a wrong command line, and 78 for a mistake in the configuration.
.SH SEE ALSO
.BR systemctl (1),
.BR journalctl (1),
.I /usr/share/doc/smsgw
`

func (*manCmd) Run(k *kong.Context, c *console) error { //nolint:unparam // kong requires the result
	c.printf(".TH SMSGW 1 \"\" \"smsgw %s\"\n.SH NAME\nsmsgw \\- SMS gateway\n", roff(thisBuild().version))
	c.printf(".SH SYNOPSIS\n.B smsgw\n.I command\n.RI [ flags ]\n.SH DESCRIPTION\n%s\nStart with\n.BR \"smsgw init\" .\n.SH COMMANDS\n", roff(k.Model.Help))
	for _, command := range visibleCommands(k) {
		c.printf(".SS smsgw %s\n%s\n", roff(command.Summary()), roff(strings.TrimSpace(command.Help+" "+command.Detail)))
		for _, child := range command.Children {
			c.printf(".TP\n.B %s\n%s\n", roff(child.Summary()), roff(child.Help))
		}
		for _, argument := range command.Positional {
			c.printf(".TP\n.I %s\n%s\n", roff(argument.Name), roff(argument.Help))
		}
		for _, flag := range visibleFlags(command) {
			c.printf(".TP\n.B %s\n%s\n", roff(flag.String()), roff(flag.Help))
		}
	}
	c.printf("%s", manEnd)
	return nil
}

// roff makes a text one line that is not taken for markup.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, `"`, `\(dq`, "'", `\(aq`, "\n", " ").Replace(text)
}

func visibleCommands(k *kong.Context) []*kong.Node {
	return slices.DeleteFunc(slices.Clone(k.Model.Children), func(n *kong.Node) bool { return n.Hidden })
}

// visibleFlags includes those of a command's subcommands.
func visibleFlags(command *kong.Node) []*kong.Flag {
	flags := slices.DeleteFunc(slices.Clone(command.Flags), func(f *kong.Flag) bool { return f.Hidden })
	for _, child := range command.Children {
		for _, flag := range visibleFlags(child) {
			if !slices.ContainsFunc(flags, func(f *kong.Flag) bool { return f.Name == flag.Name }) {
				flags = append(flags, flag)
			}
		}
	}
	return flags
}
