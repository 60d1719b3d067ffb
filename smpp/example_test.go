package smpp_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func ExampleClient() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = new(sim.Carrier).Serve(ctx, l) }()

	receipts := make(chan *smpp.DeliverSM, 1)
	client := smpp.Client{
		Bind: smpp.Bind{SystemID: "app", Password: "secret"},
		Handler: func(r *smpp.Request) {
			if m, ok := r.Body.(*smpp.DeliverSM); ok {
				receipts <- m
			}
			r.Reply(nil)
		},
	}
	session, err := client.Dial(ctx, l.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	result := session.Call(ctx, &smpp.SubmitSM{
		Dest:               smpp.Address{TON: smpp.TONInternational, NPI: smpp.NPIISDN, Addr: "447700900123"},
		RegisteredDelivery: smpp.RegisterFinal,
		ShortMessage:       []byte("Hello"),
	})
	fmt.Println("accepted:", result.Outcome == smpp.Accepted)
	fmt.Println("receipt from", (<-receipts).Source.Addr)
	fmt.Println("unbind:", session.Unbind(ctx))
	// Output:
	// accepted: true
	// receipt from 447700900123
	// unbind: <nil>
}

func ExampleServer() {
	handle := func(r *smpp.Request) {
		if m, ok := r.Body.(*smpp.SubmitSM); ok && m.Dest.Addr != "" {
			r.Reply(&smpp.SubmitSMResp{MessageID: "1"})
		} else {
			r.Refuse(smpp.StatusInvalidDest)
		}
	}
	server := &smpp.Server{Accept: func(_ *smpp.Session, b *smpp.Bind) (smpp.Handler, smpp.Status) {
		if b.SystemID != "app" {
			return nil, smpp.StatusInvalidSystemID
		}
		return handle, smpp.StatusOK
	}}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = server.Serve(l) }()

	ctx, client := context.Background(), smpp.Client{Bind: smpp.Bind{SystemID: "app"}}
	session, err := client.Dial(ctx, l.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(session.Call(ctx, &smpp.SubmitSM{}).Err)
	fmt.Println("shutdown:", server.Shutdown(ctx))
	// Output:
	// smpp: submit_sm refused with ESME_RINVDSTADR (invalid destination address)
	// shutdown: <nil>
}
