package main

import (
	"context"
	"fmt"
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
	c.table(rows)
	for _, reply := range g.Replies {
		c.printf("Reply %s to %s, %q, counts as %s. %s\n", reply.ID, reply.Message, reply.Text, reply.CountsAs, reply.Why)
	}
	for _, done := range g.Interventions {
		what := "The wait of group " + done.Group + " was"
		if done.Messages > 0 {
			what = fmt.Sprintf("%s of group %s:", counted(done.Messages, "message"), done.Group)
		}
		c.printf("%s\n", strings.TrimSpace(fmt.Sprint(what, " ", done.Action, " at ", localTime(done.At), " ", done.Reason)))
	}
	if g.Outcome == "pending" && g.Rule != "" {
		c.printf("%s\n", plain(g.Rule))
	}
	if g.EscalatedFrom != "" {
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
