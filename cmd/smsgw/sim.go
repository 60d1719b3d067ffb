package main

import (
	"context"
	"net"
	"time"

	"github.com/smsgw/smsgw/smpp/sim"
)

type simCmd struct {
	Listen     string        `default:"127.0.0.1:2776" help:"Its address (default: ${default})."`
	Password   string        `help:"The password that binds must give. The default is any."`
	Delay      time.Duration `default:"500ms" help:"How long a delivery takes (default: ${default})."`
	OneReceipt bool          `help:"Send one receipt for all parts of a long message."`
}

func (cmd *simCmd) Run(ctx context.Context, c *console) error {
	l, err := net.Listen("tcp", cmd.Listen)
	if err != nil {
		return err
	}
	c.printf("A simulated carrier listens on %v.\n", l.Addr())
	c.simNumbers()
	return (&sim.Carrier{Password: cmd.Password, Delay: cmd.Delay, OneReceipt: cmd.OneReceipt}).Serve(ctx, l)
}

func (c *console) simNumbers() {
	c.printf("It delivers to every number, except that a message to\n")
	for number, behaviour := range sim.Numbers {
		c.printf("  %s %s\n", number, behaviour)
	}
}
