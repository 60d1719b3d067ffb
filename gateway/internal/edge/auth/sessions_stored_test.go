package auth

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

func (m *memoryStore) sessions() int { return len(slices.Collect(storedSessions.Names(m.documents))) }

func TestSessionWorksOnAnyNodeAndAfterARestartUntilItsLogout(t *testing.T) {
	store := newStore(t)
	a, b := store.start(withOperator(ops)), store.start(withOperator(ops))
	leaving, staying := begin(t, a, "ops", "p"), begin(t, a, "ops", "p")
	here, _ := a.Resume(leaving, Login{})
	if there, _ := b.Resume(leaving, Login{}); there == nil || there.CSRF != here.CSRF {
		t.Fatalf("the session is %+v on one node, and %+v on another", here, there)
	}
	for d := range store.documents.All() {
		if stored := d.Name + string(d.Body); strings.Contains(stored, leaving) || strings.Contains(stored, here.CSRF) {
			t.Errorf("%s gives a session away", stored)
		}
	}
	if err := b.End(t.Context(), leaving); err != nil {
		t.Fatal(err)
	}
	expectOpen(t, a, "after a logout elsewhere", leaving, false)
	a = store.restart(withOperator(ops))
	expectOpen(t, a, "after a logout and a restart", leaving, false)
	expectOpen(t, a, "after a restart", staying, true)
}

func TestChangedPasswordEndsAStoredSessionEverywhere(t *testing.T) {
	changed := withOperator(config.Operator{Name: "ops", Password: "q", Role: "admin"})
	store := newStore(t)
	token := begin(t, store.start(withOperator(ops)), "ops", "p")
	expectOpen(t, store.restart(changed), "changed while stopped", token, false)

	a, b := store.restart(withOperator(ops)), store.start(withOperator(ops))
	token = begin(t, b, "ops", "p")
	a.Configure(changed)
	upkeep(t, a)
	expectOpen(t, b, "on a node that has not reloaded", token, false)
}

func TestUseOnOneNodeKeepsASessionOnAllAndAnIdleOneIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t)
		a, b := store.start(withOperator(ops)), store.start(withOperator(ops))
		busy := begin(t, a, "ops", "p")
		begin(t, a, "ops", "p")
		for range 3 * 60 {
			time.Sleep(time.Minute)
			expectOpen(t, a, "in use", busy, true)
			upkeep(t, a)
			upkeep(t, b)
		}
		expectOpen(t, b, "on the other node", busy, true)
		if store.sessions() != 1 || store.edits > 40 {
			t.Errorf("%d sessions are stored, after %d edits", store.sessions(), store.edits)
		}
		for range 2 * sessionsEach {
			begin(t, b, "ops", "p")
		}
		if store.sessions() != sessionsEach {
			t.Errorf("%d sessions of one user are stored", store.sessions())
		}
	})
}

func TestLoginAndLogoutWorkWhileNothingCanBeStored(t *testing.T) {
	store := newStore(t)
	a, b := store.start(withOperator(ops)), store.start(withOperator(ops))
	earlier := begin(t, a, "ops", "p")
	store.failure = errors.New("no quorum")
	token, err := a.Begin(t.Context(), User{Operator: &ops})
	if err == nil || a.End(t.Context(), earlier) == nil {
		t.Error("the failure was not reported")
	}
	expectOpen(t, a, "begun in the outage", token, true)
	expectOpen(t, a, "ended in the outage", earlier, false)
	store.failure = nil
	upkeep(t, a)
	expectOpen(t, b, "ended in the outage, on another node after it", earlier, false)
	expectOpen(t, a, "begun in the outage, after it", token, true)
}

func TestSignedOnPersonIsNoOperatorOfTheGatewaysOwnAndEndsWithTheRules(t *testing.T) {
	withSSO := func(admins string) *config.Config {
		c := withOperator(ops)
		c.SSO = &config.SSO{Admins: []string{admins}}
		return c
	}
	store := newStore(t)
	v := store.start(withSSO("sms"))
	token := beginAs(t, v, SignedOn(v.SSO(), "ops", "viewer", true))
	v = store.restart(withSSO("sms"))
	if s, u := v.Resume(token, Login{}); s == nil || *u.Operator != (config.Operator{Name: "sso:ops", Role: "viewer", HideText: true}) || v.Has(u.Owner()) {
		t.Errorf("after a restart the user is %+v", u.Operator)
	}
	expectOpen(t, store.restart(withSSO("others")), "under other rules", token, false)
	expectOpen(t, store.restart(withOperator(ops)), "without single sign-on", token, false)
}
