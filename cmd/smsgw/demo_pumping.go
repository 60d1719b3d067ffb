package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

// demoBank is the account that is attacked. Its guard learns for seconds instead of days.
const demoBank = `
[[account]]
name = "bank"
password = %[3]q
price_list = "retail"
pumping = "block"
pumping_learning = "5s"
recipient_limit = 5
recipient_period = "1m"
repeat_period = "1m"
`

// A demoCount is how many messages of one kind were sent and refused.
type demoCount struct{ tried, refused int }

// simulatePumping plays a bank that sends codes, and then a script on its login form as well, and prints what came of that.
// All numbers are in ranges that their countries keep for fiction.
func simulatePumping(ctx context.Context, c *console, settings *config.Config, password string) {
	const learningTicks, attackTicks, attackBatch = 110, 150, 10
	client := gateway.Client{DataDir: settings.DataDir}
	var codes, attack demoCount
	send := func(count *demoCount, to ...string) {
		draft := gateway.Draft{From: "Bank", To: to, Text: fmt.Sprintf("Your code is %06d.", rand.N(1_000_000))}
		sent, _ := demoPost(ctx, settings, "bank", password, draft) // the user is free to change the account, or to kill the node
		for _, m := range sent.Messages {
			count.tried++
			if m.State == "refused" {
				count.refused++
			}
		}
	}
	ticks := time.Tick(100 * time.Millisecond)
	for n := range learningTicks + attackTicks {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		send(&codes, fmt.Sprint(447700900500+rand.N(400)))
		if n >= learningTicks {
			to := make([]string, attackBatch)
			for i := range to {
				to[i] = fmt.Sprint(33639980000 + rand.N(10_000))
			}
			send(&attack, to...)
		}
	}
	c.printf("\nA script has asked account bank for %d codes to one block of numbers, and the pumping guard has refused %d.\n", attack.tried, attack.refused)
	c.printf("Of its customers' %d codes, %d were sent. The console has the incident at http://%s/protection\n\n", codes.tried, codes.tried-codes.refused, settings.HTTP.Listen)
	if incidents, err := client.Incidents(ctx, nil); err == nil {
		c.incidents(incidents)
	}
}
