// Command smsgw is an SMS gateway. Each subcommand has a file of its own.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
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
	Serve   serveCmd  `cmd:"" help:"Run the gateway in the foreground."`
	Send    sendCmd   `cmd:"" help:"Send a message."`
	Search  searchCmd `cmd:"" help:"Find messages, newest first."`
	Show    showCmd   `cmd:"" help:"Show a message and its timeline."`
	Group   groupCmd  `cmd:"" help:"Show who answered a request, or end its wait."`
	OptOuts optOutCmd `cmd:"" help:"List or edit the numbers that have opted out."`
	Route   routeCmd  `cmd:"" help:"Explain where a message would go, and why."`
	Demo    demoCmd   `cmd:"" help:"Run a gateway and a simulated carrier, and send a few messages."`
	Bench   benchCmd  `cmd:"" help:"Measure this machine, with a simulated carrier."`
	Sim     simCmd    `cmd:"" help:"Run a simulated carrier."`

	Status statusCmd `cmd:"" help:"Show carriers, accounts and the ledger."`
	Verify verifyCmd `cmd:"" help:"Check every stored file, and recount the ledger."`
	Pause  pauseCmd  `cmd:"" help:"Stop sending to a carrier, or for an account."`
	Drain  drainCmd  `cmd:"" help:"Move a carrier's traffic to the others."`
	Resume resumeCmd `cmd:"" help:"End a pause or a drain."`
	Cancel cancelCmd `cmd:"" help:"Cancel a waiting message, or all that match."`
	Replay replayCmd `cmd:"" help:"Send final receipts and webhooks again."`
	Usage  usageCmd  `cmd:"" help:"Show usage by day, account, carrier and country."`
	Prices pricesCmd `cmd:"" help:"Read a supplier's sheet, and store or show price lists."`
	Erase  eraseCmd  `cmd:"" help:"Erase every message to or from one number."`
	Audit  auditCmd  `cmd:"" help:"List what operators have done."`

	Pumping pumpingCmd `cmd:"" help:"Show what the pumping guard has stopped, allow or block a range, or try it on past traffic."`

	Balance   balanceCmd   `cmd:"" help:"Show accounts' balances."`
	Credit    creditCmd    `cmd:"" help:"Add credit to an account, correct it, or list it."`
	Statement statementCmd `cmd:"" help:"Show an account's statement for some days."`

	Traffic   trafficCmd   `cmd:"" help:"Show recent traffic, delivery rates and receipt delays."`
	Binds     bindsCmd     `cmd:"" help:"List SMPP connections, show or save one's PDUs, or drop it."`
	Callbacks callbacksCmd `cmd:"" help:"Show the addresses at which suppliers call back."`
	Unmatched unmatchedCmd `cmd:"" help:"List receipts that found no message, with the likely cause."`
	Probe     probeCmd     `cmd:"" help:"Send a test message through a carrier, and print the settings that it needs."`

	Nodes  nodesCmd  `cmd:"" help:"List the cluster's nodes and journals."`
	Ping   pingCmd   `cmd:"" help:"Check that a node is alive, with a probe through its journal and queue."`
	Retire retireCmd `cmd:"" help:"Take a node out of the cluster for good."`

	Init    initCmd    `cmd:"" help:"Write a working configuration with fresh passwords."`
	Import  importCmd  `cmd:"" help:"Write a configuration from one of Kannel."`
	Config  configCmd  `cmd:"" help:"List or change accounts, carriers, routes and operators while the gateway runs."`
	Check   checkCmd   `cmd:"" help:"Check the configuration."`
	Reload  reloadCmd  `cmd:"" help:"Apply the configuration to the running gateway."`
	Passwd  passwdCmd  `cmd:"" help:"Print a hash to use in place of a password."`
	Keys    keysCmd    `cmd:"" help:"List, create or revoke the keys of an account or an operator."`
	Backup  backupCmd  `cmd:"" help:"Save every message of the running gateway to a file."`
	Restore restoreCmd `cmd:"" help:"Fill an empty data folder from a backup, or check one."`
	Repair  repairCmd  `cmd:"" help:"Save all that can be read of a damaged data folder."`

	Version    versionCmd    `cmd:"" help:"Print the version and its commit."`
	Completion completionCmd `cmd:"" help:"Print a completion script for bash, zsh or fish."`
	Man        manCmd        `cmd:"" hidden:"" help:"Print the manual page."`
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
	return kong.Must(new(commands), kong.Name("smsgw"), kong.Description("An SMS gateway that loses nothing."),
		kong.Vars{"config": systemConfig}, kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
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
		c.warnf("smsgw: %v\n", err)
		return 1
	}
}
