package main

import "context"

type reloadCmd struct{ configFlag }

func (cmd *reloadCmd) Help() string {
	return "Binds whose settings are unchanged stay up. If the file has a mistake, the old configuration keeps running."
}

func (cmd *reloadCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	warnings, err := client.Reload(ctx)
	if err != nil {
		return err
	}
	c.warnings(warnings)
	c.printf("The configuration is applied.\n")
	return nil
}
