package main

import "github.com/smsgw/smsgw/gateway/config"

type checkCmd struct{ configFlag }

func (cmd *checkCmd) Help() string {
	return "It also checks the file against the objects that were made at run time, whether or not the gateway is running."
}

func (cmd *checkCmd) Run(c *console) error {
	settings, err := cmd.settings(config.Inspect)
	if err != nil {
		return err
	}
	if settings.Problems != nil {
		for i, problem := range settings.Problems {
			settings.Problems[i] = cmd.Config + ": " + problem
		}
		return &config.Error{Faults: settings.Problems}
	}
	if settings.Unread != nil {
		c.warnf("warning: %v\n", settings.Unread)
	}
	all := settings.Config
	c.warnings(all.Warnings)
	c.printf("The configuration is valid: %s, %s, %s and %s.\n", counted(len(all.Accounts), "account"),
		counted(len(all.Operators), "operator"), counted(len(all.Carriers), "carrier"), counted(len(all.Routes), "route"))
	return nil
}
