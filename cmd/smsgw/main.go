// Command smsgw is an SMS gateway. Each subcommand has a file of its own.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

// exitConfig is EX_CONFIG of sysexits.h. The systemd unit does not restart after it.
const exitConfig = 78

// systemConfig is where the packages put the configuration.
const systemConfig = "/etc/smsgw/smsgw.toml"

type commands struct {
	Demo   demoCmd   `cmd:"" group:"start" help:"Run a gateway and a simulated carrier, and send a few messages."`
	Init   initCmd   `cmd:"" group:"start" help:"Write a working configuration with fresh passwords."`
	Import importCmd `cmd:"" group:"start" help:"Write a configuration from one of Kannel."`
	Check  checkCmd  `cmd:"" group:"start" help:"Check the configuration."`
	Serve  serveCmd  `cmd:"" group:"start" help:"Run the gateway in the foreground."`
	Reload reloadCmd `cmd:"" group:"start" help:"Apply the configuration to the running gateway."`
	Sim    simCmd    `cmd:"" group:"start" help:"Run a simulated carrier."`
	Probe  probeCmd  `cmd:"" group:"start" help:"Send a test message through a carrier, and print the settings that it needs."`
	Bench  benchCmd  `cmd:"" group:"start" help:"Measure this machine, with a simulated carrier."`

	Send    sendCmd   `cmd:"" group:"messages" help:"Send a message."`
	Search  searchCmd `cmd:"" group:"messages" help:"Find messages, newest first."`
	Show    showCmd   `cmd:"" group:"messages" help:"Show a message and its timeline."`
	Group   groupCmd  `cmd:"" group:"messages" help:"Show who answered a request, or end its wait."`
	Cancel  cancelCmd `cmd:"" group:"messages" help:"Cancel a waiting message, or all that match."`
	Replay  replayCmd `cmd:"" group:"messages" help:"Send final receipts and webhooks again."`
	OptOuts optOutCmd `cmd:"" group:"messages" help:"List or edit the numbers that have opted out."`
	Erase   eraseCmd  `cmd:"" group:"messages" help:"Erase every message to or from one number."`

	Status    statusCmd    `cmd:"" group:"watch" help:"Show carriers, accounts and the ledger."`
	Traffic   trafficCmd   `cmd:"" group:"watch" help:"Show recent traffic, delivery rates and receipt delays."`
	Binds     bindsCmd     `cmd:"" group:"watch" help:"List binds and HTTP carriers, show or save their traffic, or drop a bind."`
	Unmatched unmatchedCmd `cmd:"" group:"watch" help:"List receipts that found no message, with the likely cause."`
	Route     routeCmd     `cmd:"" group:"watch" help:"Explain where a message would go, and why."`
	Callbacks callbacksCmd `cmd:"" group:"watch" help:"Show the addresses at which suppliers call back."`
	Audit     auditCmd     `cmd:"" group:"watch" help:"List what operators have done."`

	Pause   pauseCmd   `cmd:"" group:"control" help:"Stop sending to a carrier, or for an account."`
	Drain   drainCmd   `cmd:"" group:"control" help:"Move a carrier's traffic to the others."`
	Resume  resumeCmd  `cmd:"" group:"control" help:"End a pause or a drain."`
	Pumping pumpingCmd `cmd:"" group:"control" help:"Show what the pumping guard has stopped, allow or block a range, or try it on past traffic."`

	Config configCmd `cmd:"" group:"settings" help:"List or change accounts, carriers, routes and operators while the gateway runs."`
	Keys   keysCmd   `cmd:"" group:"settings" help:"List, create or revoke the keys of an account or an operator."`
	Passwd passwdCmd `cmd:"" group:"settings" help:"Print a hash to use in place of a password."`

	Usage     usageCmd     `cmd:"" group:"money" help:"Show usage by day, account, carrier and country."`
	Prices    pricesCmd    `cmd:"" group:"money" help:"Read a supplier's sheet, and store or show price lists."`
	Balance   balanceCmd   `cmd:"" group:"money" help:"Show accounts' balances."`
	Credit    creditCmd    `cmd:"" group:"money" help:"Add credit to an account, correct it, or list it."`
	Statement statementCmd `cmd:"" group:"money" help:"Show an account's statement for some days."`

	Backup  backupCmd  `cmd:"" group:"data" help:"Save every message of the running gateway to a file."`
	Restore restoreCmd `cmd:"" group:"data" help:"Fill an empty data folder from a backup, or check one."`
	Verify  verifyCmd  `cmd:"" group:"data" help:"Check every stored file, and recount the ledger."`
	Repair  repairCmd  `cmd:"" group:"data" help:"Save all that can be read of a damaged data folder."`

	Nodes  nodesCmd  `cmd:"" group:"cluster" help:"List the cluster's nodes and journals."`
	Ping   pingCmd   `cmd:"" group:"cluster" help:"Check that a node is alive, and can store and queue."`
	Retire retireCmd `cmd:"" group:"cluster" help:"Take a node out of the cluster for good."`

	Version    versionCmd    `cmd:"" group:"program" help:"Print the version and its commit."`
	Completion completionCmd `cmd:"" group:"program" help:"Print a completion script for bash, zsh or fish."`
	Man        manCmd        `cmd:"" group:"program" hidden:"" help:"Print the manual page."`
}

// console is where a command reads and writes.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// printf ignores errors: a command whose output is closed has nobody left to tell.
func (c *console) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }
func (c *console) warnf(format string, args ...any)  { _, _ = fmt.Fprintf(c.err, format, args...) }

// configFlag is shared by the commands that need a configuration.
type configFlag struct {
	Config string `short:"c" default:"${config}" env:"SMSGW_CONFIG" placeholder:"FILE" help:"The configuration file (default: ${default})."`
}

// client reaches the gateway that runs with the configuration, even if the file has since been broken.
func (f configFlag) client() (gateway.Client, error) {
	dataDir, err := config.DataDir(f.Config)
	return gateway.Client{DataDir: dataDir}, err
}

func newParser() *kong.Kong {
	return kong.Must(new(commands), kong.Name("smsgw"), kong.Description("An SMS gateway that loses nothing. To try it, run smsgw demo."),
		kong.Groups{
			"start":    "Trying it and setting it up:",
			"messages": "Messages:",
			"watch":    "Watching the gateway:",
			"control":  "Controlling traffic:",
			"settings": "Settings and logins:",
			"money":    "Usage and money:",
			"data":     "Stored data:",
			"cluster":  "Cluster:",
			"program":  "This program:",
		},
		kong.Vars{"config": systemConfig}, kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once, which loses nothing either
	os.Exit(run(ctx, os.Args[1:], &console{os.Stdin, os.Stdout, os.Stderr}))
}

func run(ctx context.Context, args []string, c *console) (status int) {
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "--version" {
		args = []string{"version"}
	}
	command, err := newParser().Parse(args)
	if err != nil {
		c.warnf("smsgw: %v\nRun smsgw --help for the commands, or smsgw COMMAND --help for one's flags.\n", err)
		return 2
	}
	command.BindTo(ctx, (*context.Context)(nil))
	err = command.Run(c)
	switch _, isConfig := errors.AsType[*config.Error](err); {
	case err == nil:
		return 0
	case isConfig:
		c.warnf("%v\n", err)
		return exitConfig
	default:
		c.warnf("smsgw: %s\n", inCommandsTerms(err.Error()))
		return 1
	}
}

// apiLocation is how the API says which part of a request is at fault.
var apiLocation = regexp.MustCompile(`(?m)^(query\.\w+:|body\.)`)

// inCommandsTerms names a flag in place of the API's parameter, and a key without its place in the body.
func inCommandsTerms(message string) string {
	return apiLocation.ReplaceAllStringFunc(message, strings.NewReplacer("query.", "--", "_", "-", "body.", "").Replace)
}
