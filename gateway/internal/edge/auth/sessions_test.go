package auth

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

func withOperator(o config.Operator) *config.Config {
	return &config.Config{Accounts: []config.Account{{Name: "app", Password: "a"}}, Operators: []config.Operator{o}}
}

var ops = config.Operator{Name: "ops", Password: "p", Role: "admin"}

func begin(t *testing.T, g *Gate, name, password string) string {
	t.Helper()
	u, err := g.Check(t.Context(), Login{Name: name, Password: password, From: netip.IPv6Loopback()})
	if err != nil {
		t.Fatal(err)
	}
	return beginAs(t, g, u)
}

func beginAs(t *testing.T, g *Gate, u User) string {
	t.Helper()
	token, err := g.Begin(t.Context(), u)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func expectOpen(t *testing.T, g *Gate, what, token string, want bool) {
	t.Helper()
	if s, _ := g.Resume(token, Login{From: netip.IPv6Loopback()}); (s != nil) != want {
		t.Errorf("%s: the session is open: %v, want %v", what, s != nil, want)
	}
}

func TestSessionEndsWhenIdleAndAtLastEvenInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(withOperator(ops))
		idle, busy := begin(t, g, "ops", "p"), begin(t, g, "ops", "p")
		for hour := 1; hour <= 12; hour++ {
			time.Sleep(time.Hour)
			if expectOpen(t, g, "in use", busy, true); hour == 3 {
				expectOpen(t, g, "idle", idle, false)
			}
		}
		time.Sleep(time.Second)
		expectOpen(t, g, "after its life", busy, false)
	})
}

func TestSessionDoesNotOutliveItsUserEvenIfTheChangeIsUndone(t *testing.T) {
	for what, changed := range map[string]config.Operator{
		"removed":  {Name: "else", Password: "p", Role: "admin"},
		"password": {Name: "ops", Password: "q", Role: "admin"},
		"role":     {Name: "ops", Password: "p", Role: "viewer"},
	} {
		g := New(withOperator(ops))
		token, bystander := begin(t, g, "ops", "p"), begin(t, g, "app", "a")
		g.Configure(withOperator(changed))
		g.Configure(withOperator(ops))
		expectOpen(t, g, what, token, false)
		expectOpen(t, g, what+", another user's", bystander, true)
	}
}

func TestLoginThatRacesAChangeOfPasswordGetsNoSession(t *testing.T) {
	g := New(withOperator(config.Operator{Name: "ops", Password: "new", Role: "admin"}))
	expectOpen(t, g, "checked before the reload", beginAs(t, g, User{Operator: &ops}), false)
}

func TestSessionHasItsUsersPresentSettings(t *testing.T) {
	g, hidden := New(withOperator(ops)), ops
	token := begin(t, g, "ops", "p")
	hidden.HideText = true
	g.Configure(withOperator(hidden))
	if _, u := g.Resume(token, Login{}); u.Operator == nil || !u.Operator.HideText || u.ReadOnly {
		t.Errorf("the session's user is %+v", u)
	}
}

func TestOneUsersLoginsDoNotPushOutAnothers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(withOperator(ops))
		operator, first, used := begin(t, g, "ops", "p"), begin(t, g, "app", "a"), begin(t, g, "app", "a")
		for range 10 * sessionsEach {
			time.Sleep(time.Second)
			expectOpen(t, g, "the one in use", used, true)
			begin(t, g, "app", "a")
		}
		expectOpen(t, g, "the operator's", operator, true)
		expectOpen(t, g, "the account's first", first, false)
		if n := len(g.sessions.open); n != sessionsEach+1 {
			t.Errorf("%d sessions are kept", n)
		}
	})
}
