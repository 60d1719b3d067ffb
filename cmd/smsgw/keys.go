package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/gateway"
)

type keysCmd struct {
	configFlag
	Action string `arg:"" enum:"list,create,revoke" default:"list" help:"list, create or revoke."`
	ID     string `arg:"" optional:"" help:"The key to revoke."`

	Account  string `xor:"owner" required:"" placeholder:"NAME" help:"The account whose keys they are."`
	Operator string `xor:"owner" required:"" placeholder:"NAME" help:"Or the operator."`
	Name     string `help:"What the new key is for."`
	Scope    string `placeholder:"send|read" help:"Limit the new key to sending or to reading."`
	Expires  string `placeholder:"WHEN" help:"When the new key stops working: 90d, 2027-06-01, or a time with its zone."`
	JSON     bool   `help:"Print JSON."`
}

func (cmd *keysCmd) Help() string {
	return "create prints the key's secret, which cannot be shown again. It works as Authorization: Bearer, and in place of the password."
}

func (cmd *keysCmd) Run(ctx context.Context, c *console) error {
	if (cmd.Action == "revoke") != (cmd.ID != "") {
		return errors.New("revoke takes a key's id, and the others take none; a new key is named with --name")
	}
	if cmd.Action != "create" && cmd.Name+cmd.Scope+cmd.Expires != "" {
		return errors.New("--name, --scope and --expires go with create")
	}
	client, err := cmd.client()
	if err != nil {
		return err
	}
	owner := gateway.KeyOwner{Name: cmp.Or(cmd.Account, cmd.Operator), Operator: cmd.Operator != ""}
	switch cmd.Action {
	case "create":
		return cmd.create(ctx, c, client, owner)
	case "revoke":
		if err := client.RevokeKey(ctx, owner, cmd.ID); err != nil {
			return err
		}
		c.printf("The key is revoked.\n")
		return nil
	default:
		return cmd.list(ctx, c, client, owner)
	}
}

func (cmd *keysCmd) create(ctx context.Context, c *console, client gateway.Client, owner gateway.KeyOwner) error {
	request := gateway.KeyRequest{Name: cmd.Name, Scope: cmd.Scope, ExpiresIn: cmd.Expires}
	if isDate := len(cmd.Expires) > 4 && cmd.Expires[4] == '-'; isDate {
		request.ExpiresAt, request.ExpiresIn = cmd.Expires, ""
	}
	key, err := client.CreateKey(ctx, owner, request)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, key)
	}
	c.warnf("The key's id is %s. Keep what follows, for it cannot be shown again.\n", key.ID)
	c.printf("%s\n", key.Secret)
	return nil
}

func (cmd *keysCmd) list(ctx context.Context, c *console, client gateway.Client, owner gateway.KeyOwner) error {
	list, err := client.Keys(ctx, owner)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, list)
	}
	when := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return localTime(t)
	}
	rows := [][]string{{"ID", "NAME", "SCOPE", "CREATED", "BY", "EXPIRES", "LAST USED"}}
	for _, k := range list.Keys {
		expires := when(k.ExpiresAt)
		if k.Expired {
			expires += " (expired)"
		}
		rows = append(rows, []string{k.ID, k.Name, k.Scope, localTime(k.CreatedAt), k.CreatedBy, expires, when(k.LastUsedAt)})
	}
	c.table(rows)
	if list.Incomplete != "" {
		c.warnings([]string{list.Incomplete + ", so a key may have been used later"})
	}
	return nil
}
