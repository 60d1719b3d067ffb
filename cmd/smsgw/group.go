package main

import (
	"context"
	"strings"
)

type groupCmd struct {
	configFlag
	ID          string `arg:"" help:"The group of a message."`
	Acknowledge bool   `xor:"action" help:"End its wait for answers, and those of its follow-ups."`
	Cancel      bool   `xor:"action" help:"Call it off, and cancel its messages that no carrier has."`
	JSON        bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *groupCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	act := client.Group
	if cmd.Acknowledge {
		act = client.AcknowledgeGroup
	} else if cmd.Cancel {
		act = client.CancelGroup
	}
	g, err := act(ctx, cmd.ID)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, g)
	}
	c.printf("Group %s of account %s", g.ID, g.Account)
	if g.Outcome != "" {
		c.printf(", to be answered by %s: %s", localTime(g.RespondBy), g.Outcome)
	}
	if g.TakenBy != "" {
		c.printf(" by %s", plain(g.TakenBy))
	}
	c.printf("\n")
	rows := [][]string{{"MESSAGE", "TO", "STATE", "ANSWER", "REPLY"}}
	for _, r := range g.Recipients {
		answer := r.Answer
		if r.OptedOut {
			answer += ", opted out"
		}
		rows = append(rows, []string{r.Message, r.To, r.State, answer, r.Reply})
	}
	if c.table(rows); g.EscalatedFrom != "" {
		c.printf("It follows group %s.\n", g.EscalatedFrom)
	}
	if g.OptOutWords != nil {
		c.printf("These replies opt a handset out: %s\n", plain(strings.Join(g.OptOutWords, ", ")))
	}
	if g.FollowUps != nil {
		c.printf("Its follow-ups: %s\n", strings.Join(g.FollowUps, ", "))
	}
	return nil
}
