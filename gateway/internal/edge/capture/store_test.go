package capture

import (
	"bytes"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
)

func settings(dropText bool) *config.Config {
	return &config.Config{Accounts: []config.Account{{Name: "app"}, {Name: "bank", DropText: dropText}}}
}

// openIdle adds an application's connection that has no socket.
func (s *Store) openIdle() *Bind {
	b := &Bind{store: s, side: &s.applications, session: new(smpp.Session), opened: time.Now()}
	s.open[b.session] = b
	return b
}

func idle(c *config.Config) (*Store, *Bind) {
	s := New(c)
	return s, s.openIdle()
}

func commands(b *Bind) (names []string) {
	for _, p := range b.PDUs(1<<20, false) {
		names = append(names, p.Command)
	}
	return names
}

func TestNeitherAFloodNorAQuietNightPushesOutTheProof(t *testing.T) {
	_, b := idle(settings(false))
	b.Tap(encode(t, &smpp.Bind{SystemID: "app"}), false)
	b.Tap(encode(t, new(smpp.BindResp)), true)
	const flood = 50_000
	for i := range flood {
		b.Tap(encode(t, &smpp.SubmitSMResp{MessageID: fmt.Sprint(i)}), true)
	}
	for range flood {
		b.Tap(encode(t, new(smpp.EnquireLink)), false)
	}
	if got := slices.Compact(commands(b)); strings.Join(got, " ") != "bind_transceiver bind_transceiver_resp submit_sm_resp enquire_link" {
		t.Fatalf("it keeps %v", got)
	}
	kept := b.PDUs(flood, false)
	kept = kept[2 : len(kept)-maxKeepalives]
	for i, p := range kept {
		if p.Fields[0].Value != fmt.Sprint(flood-len(kept)+i) {
			t.Fatalf("number %d of the last %d is %v", i, len(kept), p.Fields)
		}
	}
	if len(kept) < 1000 || b.log.size() > 2*maxHalf {
		t.Errorf("it keeps %d in %d octets", len(kept), b.log.size())
	}
}

func TestBusyBindsShareABoundAndEachKeepsItsLast(t *testing.T) {
	s := New(settings(false))
	const binds = 200
	long, size := encode(t, &smpp.DataSM{TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: make([]byte, 60_000)}}}), 0
	for range binds {
		b := s.openIdle()
		for range 200 {
			b.Tap(long, false)
		}
		if last := b.PDUs(1, false)[0]; last.Length != len(long) || !strings.Contains(last.Fault, "only its first") {
			t.Fatalf("the last is %+v", last)
		}
		size += b.log.size()
	}
	if size > maxLent+binds*2*assured {
		t.Errorf("they take %d octets", size)
	}
	for _, b := range s.all() {
		b.close(net.ErrClosed)
	}
	if lent := s.applications.borrowed.Load(); lent != 0 {
		t.Errorf("%d octets are never given back", lent)
	}
}

func TestPeerInALoopPushesOutOnlyOtherRefusals(t *testing.T) {
	s := New(settings(false))
	server := smpp.Server{Accept: func(_ *smpp.Session, b *smpp.Bind) (smpp.Handler, smpp.Status) {
		return nil, map[bool]smpp.Status{false: smpp.StatusInvalidPassword}[b.Password == "right"]
	}}
	server.Trace = func(session *smpp.Session) smpp.Tap { return s.Application(session).Tap }
	for i := range 3 * maxEnded {
		near, far := net.Pipe()
		server.ServeConn(far)
		b := s.all()[0]
		session, client := b.session, smpp.Client{Bind: smpp.Bind{SystemID: "app", Password: map[int]string{0: "right"}[i]}}
		if _, err := client.Open(t.Context(), near); err == nil {
			b.Drop(t.Context())
		}
		<-session.Context().Done()
		s.end(session, b)
	}
	list := s.List()
	if first := list[len(list)-1]; len(list) != maxEnded+1 || first.State != "closed" || list[0].State != "refused" {
		t.Errorf("it keeps %d, from %+v to %+v", len(list), first, list[0])
	}
}

func TestDropTextReachesBackAndSparesOtherAccounts(t *testing.T) {
	s := New(settings(false))
	binds := map[string]*Bind{"app": s.openIdle(), "bank": s.openIdle(), "": s.openIdle()}
	s.Admit(binds["app"].session, "app")
	s.Admit(binds["bank"].session, "bank")
	for _, c := range []*config.Config{settings(false), settings(true), {Accounts: []config.Account{{Name: "app"}}}} {
		s.Configure(c)
		for _, b := range binds {
			b.Tap(encode(t, &smpp.SubmitSM{ShortMessage: []byte(private)}), false)
		}
	}
	for name, want := range map[string]int{"app": 3, "bank": 0, "": 0} {
		if got := bytes.Count(slices.Concat(binds[name].records(false)...), []byte(private)); got != want {
			t.Errorf("the bind of %q holds the text %d times, want %d", name, got, want)
		}
	}
}

func TestForgetRemovesANumberInAnyFormAndNoOther(t *testing.T) {
	s, b := idle(settings(false))
	to := func(number string) smpp.Body {
		return &smpp.SubmitSM{Source: shop, Dest: smpp.Address{Addr: number}, ShortMessage: []byte("hello")}
	}
	b.Tap(encode(t, to("07700900123"), to("+44 7700 900 123"), to("447700900124"), receipt("id:1"), &smpp.ReplaceSM{ShortMessage: []byte(private)},
		&smpp.SubmitMulti{Dests: []smpp.MultiDest{{Address: handset}}}, to("4711")), false)
	s.Forget([]string{"447700900123"})
	s.Forget([]string{"4711"})
	memory := slices.Concat(b.log.young[:cap(b.log.young)], b.log.old[:cap(b.log.old)])
	if got := strings.Join(commands(b), " "); got != "submit_sm replace_sm" || bytes.Contains(memory, []byte("123")) ||
		bytes.Contains(memory, []byte("4711")) || !bytes.Contains(memory, []byte("hello")) {
		t.Errorf("it keeps %s: %q", got, bytes.TrimRight(memory, "\x00"))
	}
}
