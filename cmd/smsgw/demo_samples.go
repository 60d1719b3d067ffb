package main

import (
	"context"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// sendSamples plays an application: it binds, submits, and waits for its receipts.
func sendSamples(ctx context.Context, c *console, settings *config.Config, password string) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	application := smpp.Client{Bind: smpp.Bind{SystemID: "demo", Password: password}, Handler: func(r *smpp.Request) { r.Reply(nil) }}
	session, err := application.Dial(ctx, settings.SMPP.Listen)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := addDemoCredit(ctx, settings); err != nil {
		return err
	}
	for _, sample := range []struct{ title, to, text string }{
		{"A message that is delivered", demoHandset, "Your code is 481516."},
		{"A long one, in two parts", "447700900124", strings.Repeat("Your parcel is on its way. ", 6) + "Thank you."},
		{"One that leaves over HTTP, through a simulated Twilio", "46701740605", "Din kod: 481516"},
		{"One that fails", sim.Undeliverable, "Is anyone there?"},
	} {
		result := session.Call(ctx, &smpp.SubmitSM{
			Source: smpp.Address{Addr: demoSender}, Dest: smpp.Address{Addr: sample.to}, RegisteredDelivery: smpp.RegisterFinal,
			TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: []byte(sample.text)}},
		})
		response, ok := result.Body.(*smpp.SubmitSMResp)
		if !ok {
			return result.Err
		}
		for ; ; time.Sleep(20 * time.Millisecond) {
			m, err := gateway.Client{DataDir: settings.DataDir}.Message(ctx, response.MessageID)
			if err != nil {
				return err
			}
			if m.Owner == "none" {
				c.printf("%s:\n", sample.title)
				c.message(m)
				c.printf("\n")
				break
			}
		}
	}
	if err := printDemoMoney(ctx, c, settings); err != nil {
		return err
	}
	return session.Unbind(ctx)
}
