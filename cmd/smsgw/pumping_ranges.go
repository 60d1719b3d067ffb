package main

import "context"

type pumpingRangesCmd struct {
	configFlag
	Account string `help:"Only this account's."`
	JSON    bool   `help:"Print JSON."`
}

func (cmd *pumpingRangesCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	list, err := client.Ranges(ctx, given(map[string]string{"account": cmd.Account}))
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, list)
	}
	rows := [][]string{{"ACCOUNT", "RANGE", "ACTION", "BY", "SINCE"}}
	for _, r := range list.Ranges {
		rows = append(rows, []string{r.Account, string(r.Range), string(r.Action), r.By, localTime(r.At)})
	}
	c.table(rows)
	return nil
}

type rangeArguments struct {
	configFlag
	Account string `arg:"" help:"The account."`
	Range   string `arg:"" help:"A country, such as AZ, or the digits that the numbers begin with, such as +99450123."`
}

type (
	allowRangeCmd struct{ rangeArguments }
	blockRangeCmd struct{ rangeArguments }
	clearRangeCmd struct{ rangeArguments }
)

func (cmd *allowRangeCmd) Run(ctx context.Context, c *console) error {
	return cmd.set(ctx, c, "allow", "The guard of account %s leaves %s alone, until you clear the range.\n")
}

func (cmd *blockRangeCmd) Run(ctx context.Context, c *console) error {
	return cmd.set(ctx, c, "block", "Account %s can send nothing to %s, until you clear the range.\n")
}

func (a rangeArguments) set(ctx context.Context, c *console, action, result string) error {
	client, err := a.client()
	if err != nil {
		return err
	}
	rule, err := client.SetRange(ctx, a.Account, a.Range, action)
	if err == nil {
		c.printf(result, rule.Account, rule.Range)
	}
	return err
}

func (cmd *clearRangeCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err == nil {
		err = client.ClearRange(ctx, cmd.Account, cmd.Range)
	}
	if err == nil {
		c.printf("The range is left to the guard again.\n")
	}
	return err
}
