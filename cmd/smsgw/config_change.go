package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

// previewFlags let a change be tried on paper.
type previewFlags struct {
	DryRun  bool   `help:"Only check the change, and show what it would do."`
	Preview string `placeholder:"NUMBER" help:"The same, and show where a message to this number would go."`
	From    string `help:"With --preview: the sender."`
	Account string `help:"With --preview: the account that sends it, if there are several."`
}

type keyArguments struct {
	objectArguments
	Keys     []string `arg:"" optional:"" sep:"none" name:"key=value" help:"Such as rate=10, numbers=15555550101,15555550102 or receipts.timeout=2d. Nothing after the = removes the key."`
	Ask      []string `placeholder:"KEY" help:"Ask for this key's value, or read it from standard input, so that a secret is not in the command."`
	Position int      `help:"For a route: its place in the order, from 1."`
	previewFlags
}

type (
	configAddCmd struct {
		keyArguments
		ReuseName bool `help:"The account is the customer who had this name before, and gets their history, opt-outs and credit."`
	}
	configSetCmd struct {
		keyArguments
		Overlap bool `help:"With a new password for an account: let the old one go on working, as previous_password."`
	}
	configRemoveCmd struct {
		objectArguments
		ToFile bool `help:"Let the configuration file have this account, with its history, opt-outs and credit."`
		previewFlags
	}
	configRestoreCmd struct {
		objectArguments
		Revision int `arg:"" help:"Its number, from smsgw config history."`
		previewFlags
	}
)

func (cmd *configAddCmd) Help() string {
	return "The keys are those of its table in the configuration file. For example:\n\n" +
		"  smsgw config add operator admin --ask password\n" +
		"  smsgw config add carrier acme address=smsc.example.com:2775 system_id=gw --ask password\n" +
		"  smsgw config add route uk prefixes=44 carriers=acme --preview '+44 7700 900123'"
}

func (cmd *configAddCmd) Run(ctx context.Context, c *console) error {
	change, err := cmd.change(ctx, c)
	if err != nil {
		return err
	}
	change.ReuseName = cmd.ReuseName
	return cmd.apply(ctx, c, cmd.configFlag, change, "created")
}

func (cmd *configSetCmd) Run(ctx context.Context, c *console) error {
	change, err := cmd.change(ctx, c)
	if err != nil {
		return err
	}
	if len(change.Keys) == 0 && change.Position == 0 {
		return errors.New("say what to change: key=value, --ask KEY or --position")
	}
	change.Patch = true
	change.Overlap = cmd.Overlap
	return cmd.apply(ctx, c, cmd.configFlag, change, "changed")
}

func (cmd *configRestoreCmd) Run(ctx context.Context, c *console) error {
	if cmd.Revision < 1 {
		return errors.New("revisions are numbered from 1")
	}
	return cmd.apply(ctx, c, cmd.configFlag, gateway.ProposedChange{Kind: cmd.kind(), Name: cmd.Name, Restore: cmd.Revision}, "put back")
}

func (cmd *configRemoveCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	if cmd.onPaper() {
		return cmd.preview(ctx, c, client, gateway.ProposedChange{Kind: cmd.kind(), Name: cmd.Name, Remove: true})
	}
	if err := client.Remove(ctx, cmd.kind(), cmd.Name, cmd.ToFile); err != nil {
		return err
	}
	c.printf("The %s %s is removed.\n", cmd.kind(), plain(cmd.Name))
	return nil
}

func (a *keyArguments) change(ctx context.Context, c *console) (gateway.ProposedChange, error) {
	change := gateway.ProposedChange{Kind: a.kind(), Name: a.Name, Keys: make(config.Keys), Position: a.Position}
	for i, pair := range a.Keys {
		key, value, found := strings.Cut(pair, "=")
		if !found { // it is not quoted, since it may be part of a password
			return change, fmt.Errorf("setting %d has no =; write each as key=value, with no space between", i+1)
		}
		if err := change.Keys.SetText(change.Kind, strings.TrimSpace(key), value); err != nil {
			return change, err
		}
	}
	for _, key := range a.Ask {
		value, err := c.readPassword(ctx, key+": ", "Again: ")
		if err == nil && value == "" {
			err = fmt.Errorf("nothing was given for %s; standard input can give only one value", key)
		}
		if err == nil {
			err = change.Keys.SetText(change.Kind, key, value)
		}
		if err != nil {
			return change, err
		}
	}
	return change, nil
}

func (f previewFlags) onPaper() bool { return f.DryRun || f.Preview != "" }

func (f previewFlags) apply(ctx context.Context, c *console, file configFlag, change gateway.ProposedChange, done string) error {
	client, err := file.client()
	if err != nil {
		return err
	}
	if f.onPaper() {
		return f.preview(ctx, c, client, change)
	}
	o, err := client.Change(ctx, change)
	if err != nil {
		return err
	}
	c.warnings(o.Meta.Warnings)
	position := ""
	if o.Meta.Position != 0 {
		position = fmt.Sprintf(", at position %d", o.Meta.Position)
	}
	c.printf("The %s %s is %s, and is in force as revision %d%s.\n", change.Kind, plain(o.Name), done, o.Meta.Revision, position)
	return nil
}

func (f previewFlags) preview(ctx context.Context, c *console, client gateway.Client, change gateway.ProposedChange) error {
	p, err := client.Preview(ctx, gateway.PreviewRequest{Change: &change, To: f.Preview, From: f.From, Account: f.Account})
	if err != nil {
		return err
	}
	c.warnings(p.Warnings)
	for _, d := range p.Changes {
		c.printf("%s\n", plain(d.String()))
	}
	show := func(heading string, x *gateway.Explanation) {
		if x == nil {
			return
		}
		c.printf("\n%s\n", heading)
		c.explanation(*x, true)
		if x.Refusal != "" {
			c.printf("It would be refused: %s.\n", x.Refusal)
		}
	}
	show("Now:", p.Before)
	show("After the change:", p.After)
	c.printf("\nNothing has been changed.\n")
	return nil
}
