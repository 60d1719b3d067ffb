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

func begin(t *testing.T, v *Verifier, name, password string) string {
	t.Helper()
	u, err := v.Check(t.Context(), Login{Name: name, Password: password, From: netip.IPv6Loopback()})
	if err != nil {
		t.Fatal(err)
	}
	return beginAs(t, v, u)
}

func beginAs(t *testing.T, v *Verifier, u User) string {
	t.Helper()
	token, err := v.Begin(t.Context(), u)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func expectOpen(t *testing.T, v *Verifier, what, token string, want bool) {
	t.Helper()
	if s, _ := v.Resume(token, Login{From: netip.IPv6Loopback()}); (s != nil) != want {
		t.Errorf("%s: the session is open: %v, want %v", what, s != nil, want)
	}
}

func TestSessionEndsWhenIdleAndAtLastEvenInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := New(withOperator(ops))
		idle, busy := begin(t, v, "ops", "p"), begin(t, v, "ops", "p")
		for hour := 1; hour <= 12; hour++ {
			time.Sleep(time.Hour)
			if expectOpen(t, v, "in use", busy, true); hour == 3 {
				expectOpen(t, v, "idle", idle, false)
			}
		}
		time.Sleep(time.Second)
		expectOpen(t, v, "after its life", busy, false)
	})
}

func TestSessionDoesNotOutliveItsUserEvenIfTheChangeIsUndone(t *testing.T) {
	for what, changed := range map[string]config.Operator{
		"removed":  {Name: "else", Password: "p", Role: "admin"},
		"password": {Name: "ops", Password: "q", Role: "admin"},
		"role":     {Name: "ops", Password: "p", Role: "viewer"},
	} {
		v := New(withOperator(ops))
		token, bystander := begin(t, v, "ops", "p"), begin(t, v, "app", "a")
		v.Configure(withOperator(changed))
		v.Configure(withOperator(ops))
		expectOpen(t, v, what, token, false)
		expectOpen(t, v, what+", another user's", bystander, true)
	}
}

func TestLoginThatRacesAChangeOfPasswordGetsNoSession(t *testing.T) {
	v := New(withOperator(config.Operator{Name: "ops", Password: "new", Role: "admin"}))
	expectOpen(t, v, "checked before the reload", beginAs(t, v, User{Operator: &ops}), false)
}

func TestSessionHasItsUsersPresentSettings(t *testing.T) {
	v, hidden := New(withOperator(ops)), ops
	token := begin(t, v, "ops", "p")
	hidden.HideText = true
	v.Configure(withOperator(hidden))
	if _, u := v.Resume(token, Login{}); u.Operator == nil || !u.Operator.HideText || u.ReadOnly {
		t.Errorf("the session's user is %+v", u)
	}
}

func TestOneUsersLoginsDoNotPushOutAnothers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := New(withOperator(ops))
		operator, first, used := begin(t, v, "ops", "p"), begin(t, v, "app", "a"), begin(t, v, "app", "a")
		for range 10 * sessionsEach {
			time.Sleep(time.Second)
			expectOpen(t, v, "the one in use", used, true)
			begin(t, v, "app", "a")
		}
		expectOpen(t, v, "the operator's", operator, true)
		expectOpen(t, v, "the account's first", first, false)
		if n := len(v.sessions.open); n != sessionsEach+1 {
			t.Errorf("%d sessions are kept", n)
		}
	})
}
