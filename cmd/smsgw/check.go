package main

import "github.com/smsgw/smsgw/gateway/config"

type checkCmd struct{ configFlag }

func (cmd *checkCmd) Run(c *console) error {
	settings, err := config.Inspect(cmd.Config)
	if err != nil {
		return err
	}
	c.warnings(settings.Warnings)
	c.printf("The configuration is valid: %s, %s, %s and %s.\n", counted(len(settings.Accounts), "account"),
		counted(len(settings.Operators), "operator"), counted(len(settings.Carriers), "carrier"), counted(len(settings.Routes), "route"))
	return nil
}
