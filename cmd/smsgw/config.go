package main

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type configCmd struct {
	List    configListCmd    `cmd:"" help:"List the accounts, carriers, routes or operators."`
	Show    configShowCmd    `cmd:"" help:"Print one as TOML, without its secrets."`
	Add     configAddCmd     `cmd:"" help:"Create one."`
	Set     configSetCmd     `cmd:"" help:"Change some keys of one, or move a route."`
	Remove  configRemoveCmd  `cmd:"" help:"Remove one."`
	History configHistoryCmd `cmd:"" help:"List the revisions of one, and who made them."`
	Restore configRestoreCmd `cmd:"" help:"Put back an earlier revision of one."`
	Export  configExportCmd  `cmd:"" help:"Print all settings as one TOML file, without secrets."`
}

// kindArgument is a kind of object, in the singular or the plural.
type kindArgument struct {
	configFlag
	Kind string `arg:"" enum:"account,carrier,route,operator,accounts,carriers,routes,operators" help:"account, carrier, route or operator."`
}

func (a kindArgument) kind() config.Kind { return config.Kind(strings.TrimSuffix(a.Kind, "s")) }

type objectArguments struct {
	kindArgument
	Name string `arg:"" help:"Its name."`
}

type configListCmd struct {
	kindArgument
	Search  string `arg:"" optional:"" help:"Text that the name or some value has."`
	Removed bool   `help:"List those that have been removed."`
	Limit   int    `default:"100" help:"The most to show."`
	Cursor  string `help:"Go on where an earlier list stopped."`
	JSON    bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *configListCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	page, err := client.Objects(ctx, cmd.kind(), url.Values{
		"q": {cmd.Search}, "removed": {strconv.FormatBool(cmd.Removed)}, "limit": {strconv.Itoa(cmd.Limit)}, "cursor": {cmd.Cursor},
	})
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, page)
	}
	rows, faults := [][]string{{"POSITION", "NAME", "SOURCE", "CHANGED", "KEYS"}}, []string{}
	for _, o := range *page.Of(cmd.kind()) {
		changed := ""
		if !o.Meta.ReadOnly {
			changed = localTime(o.Meta.ChangedAt)
		}
		rows = append(rows, []string{strconv.Itoa(o.Meta.Position), o.Name, o.Meta.Source, changed, shorten(summary(cmd.kind(), o.Keys), 80)})
		if o.Meta.Fault != "" {
			faults = append(faults, o.Meta.Fault)
		}
	}
	if cmd.kind() != config.RouteKind || cmd.Removed {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	c.table(rows)
	if page.DefaultRoute && page.Cursor == "" && !cmd.Removed {
		c.printf("\nAll carriers share what no route takes.\n")
	}
	c.warnings(slices.Compact(faults))
	if page.Cursor != "" {
		c.warnf("There are %d in all; go on with --cursor %s\n", page.Total, shellWord(page.Cursor))
	}
	return nil
}

// summary returns the keys on one line.
func summary(kind config.Kind, keys config.Keys) string {
	var pairs []string
	for _, d := range config.Keys(nil).Differences(kind, keys) {
		pairs = append(pairs, d.Key+"="+d.To)
	}
	return strings.Join(pairs, " ")
}

type configShowCmd struct {
	objectArguments
	JSON bool `help:"Print JSON, as the HTTP API does."`
}

func (cmd *configShowCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	o, err := client.Object(ctx, cmd.kind(), cmd.Name)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, o)
	}
	if o.Meta.ReadOnly {
		c.printf("# From the configuration file, so it can be changed only there.\n")
	} else {
		c.printf("# Revision %d, by %s at %s.\n", o.Meta.Revision, plain(o.Meta.ChangedBy), localTime(o.Meta.ChangedAt))
	}
	if o.Meta.Secrets != nil {
		c.printf("# Secrets that are set: %s.\n", plain(strings.Join(o.Meta.Secrets, ", ")))
	}
	c.printf("%s", o.Keys.TOML(cmd.kind(), o.Name))
	if o.Meta.Fault != "" {
		c.warnings([]string{o.Meta.Fault})
	}
	return nil
}

type configHistoryCmd struct {
	objectArguments
	JSON bool `help:"Print JSON, as the HTTP API does."`
}

func (cmd *configHistoryCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	history, err := client.Revisions(ctx, cmd.kind(), cmd.Name)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, history)
	case len(history.Revisions) == 0:
		return errors.New("it is in the configuration file, of which no revisions are kept")
	}
	rows := [][]string{{"REVISION", "AT", "BY", "CHANGE"}}
	for _, r := range history.Revisions {
		change := "removed"
		if !r.Removed {
			change = config.Summarize(r.Changes)
		}
		rows = append(rows, []string{strconv.Itoa(r.Revision), localTime(r.At), r.By, change})
	}
	c.table(rows)
	return nil
}

type configExportCmd struct{ configFlag }

func (cmd *configExportCmd) Help() string {
	return "It has the file's tables and the objects that were made at run time, and works while the gateway is stopped too. " +
		"Login passwords are hashed, and stars stand for the other secrets. To save everything, use smsgw backup."
}

func (cmd *configExportCmd) Run(c *console) error {
	settings, err := cmd.settings(config.Inspect)
	if err != nil {
		return err
	}
	text, err := settings.Export()
	if err == nil {
		c.warnings(settings.Problems)
		c.printf("%s", text)
	}
	return err
}

// settings returns the file, as load reads it, with the objects that were made at run time.
func (f configFlag) settings(load func(file string) (*config.Config, error)) (*gateway.Settings, error) {
	file, err := load(f.Config)
	if err != nil {
		return nil, err
	}
	return gateway.ReadSettings(f.Config, file)
}

// inForce is [configFlag.settings] for a command that goes on with what can be used.
func (f configFlag) inForce(c *console, load func(file string) (*config.Config, error)) (*config.Config, error) {
	settings, err := f.settings(load)
	if err != nil {
		return nil, err
	}
	if settings.Unread != nil {
		c.warnf("warning: %v\n", settings.Unread)
	}
	c.warnings(settings.Problems)
	return settings.Config, nil
}
