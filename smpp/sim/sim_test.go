package sim_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// pipes is a listener in memory, so that the tests can run under synctest.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return nil }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// A diary lists what a client saw, in order.
type diary chan string

var stat = regexp.MustCompile(`stat:\w+ err:\d+`)

func (d diary) handle(r *smpp.Request) {
	m := r.Body.(*smpp.DeliverSM)
	switch m.ESMClass {
	case smpp.ESMReceipt:
		d <- string(stat.Find(m.ShortMessage))
	case smpp.ESMUserAck:
		d <- "read"
	default:
		d <- string(m.ShortMessage)
	}
	r.Reply(nil)
}

func (d diary) submit(t *testing.T, s *smpp.Session, to string, registered byte) {
	m := &smpp.SubmitSM{Dest: smpp.Address{Addr: to}, RegisteredDelivery: registered}
	if err := s.Send(m, func(r smpp.Result) { d <- fmt.Sprint(r.Status) }); err != nil {
		t.Fatal(err)
	}
	time.Sleep(5 * time.Second)
}

func (d diary) expect(t *testing.T, want string) {
	t.Helper()
	var got []string
	for synctest.Wait(); len(d) > 0; {
		got = append(got, <-d)
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("saw %q, want %q", got, want)
	}
}

func withCarrier(t *testing.T, test func(*testing.T, func(smpp.Bind, smpp.Handler) (*smpp.Session, error))) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		l, served := make(pipes), make(chan error)
		go func() { served <- (&sim.Carrier{Password: "pw", Delay: time.Second}).Serve(ctx, l) }()
		test(t, func(b smpp.Bind, h smpp.Handler) (*smpp.Session, error) {
			near, far := net.Pipe()
			l <- far
			return (&smpp.Client{Bind: b, Handler: h}).Open(ctx, near)
		})
		if stop(); <-served != nil {
			t.Error("Serve failed")
		}
	})
}

func TestEachNumberMisbehavesAsItSays(t *testing.T) {
	const delivered = "stat:DELIVRD err:000"
	twice := func(s string) string { return s + ", " + s }
	want := map[string]string{
		"447700900123":    twice("ESME_ROK, " + delivered),
		sim.Undeliverable: twice("ESME_ROK, stat:UNDELIV err:001"),
		sim.Expires:       twice("ESME_ROK, stat:EXPIRED err:027"),
		sim.Refused:       twice("ESME_RINVDSTADR"),
		sim.Throttled:     "ESME_RTHROTTLED, ESME_ROK, " + delivered,
		sim.Replies:       twice("ESME_ROK, " + delivered + ", YES"),
		sim.Silent:        twice("ESME_ROK"),
		sim.Hasty:         twice(delivered + ", ESME_ROK"),
		sim.Reads:         twice("ESME_ROK, " + delivered + ", read"),
	}
	numbers := []string{"447700900123"}
	for number := range sim.Numbers {
		numbers = append(numbers, number)
	}
	if slices.Sort(numbers); len(slices.Compact(numbers)) != len(want) {
		t.Errorf("the numbers are %v", numbers)
	}
	withCarrier(t, func(t *testing.T, bind func(smpp.Bind, smpp.Handler) (*smpp.Session, error)) {
		d := make(diary, 10)
		s, err := bind(smpp.Bind{Password: "pw"}, d.handle)
		if err != nil {
			t.Fatal(err)
		}
		for _, number := range numbers {
			d.submit(t, s, number, smpp.RegisterFinal)
			d.submit(t, s, number, smpp.RegisterFinal)
			d.expect(t, want[number])
		}
		d.submit(t, s, "447700900123", smpp.RegisterFailure)
		d.submit(t, s, sim.Undeliverable, 0)
		d.expect(t, twice("ESME_ROK"))
	})
}

func TestReceiptWaitsUntilAReceiverTakesIt(t *testing.T) {
	withCarrier(t, func(t *testing.T, bind func(smpp.Bind, smpp.Handler) (*smpp.Session, error)) {
		if _, err := bind(smpp.Bind{Password: "wrong"}, nil); err == nil {
			t.Error("a wrong password binds")
		}
		d := make(diary, 10)
		sender, err := bind(smpp.Bind{Mode: smpp.Transmitter, Password: "pw"}, d.handle)
		refuser, refuserErr := bind(smpp.Bind{Mode: smpp.Receiver, Password: "pw"}, nil)
		if err = errors.Join(err, refuserErr); err != nil {
			t.Fatal(err)
		}
		d.submit(t, sender, "447700900123", smpp.RegisterFinal)
		d.expect(t, "ESME_ROK")
		refuser.Close()
		if _, err := bind(smpp.Bind{Mode: smpp.Receiver, Password: "pw"}, d.handle); err != nil {
			t.Fatal(err)
		}
		time.Sleep(5 * time.Second)
		d.expect(t, "stat:DELIVRD err:000")
	})
}
