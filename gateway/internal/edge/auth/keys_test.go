package auth

import (
	"errors"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

const here = "192.0.2.1"

func expectKey(t *testing.T, v *Verifier, what, secret string, want error) {
	t.Helper()
	if _, err := v.CheckKey(t.Context(), login("", secret, here)); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func TestKeyWorksOnEveryNodeUntilItIsRevokedOrExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t)
		a, b := store.start(settings("right")), store.start(settings("right"))
		revoked := new(apikey.Key)
		first, second := store.add(revoked), store.add(&apikey.Key{ExpiresAt: time.Now().Add(time.Hour)})
		expectKey(t, a, "a new key", first, nil)
		expect(t, b, login("app", first, here), nil, 0)
		expect(t, b, login("ops", first, here), ErrPassword, 0)
		expect(t, b, login("", first, here), ErrPassword, 0)
		expectKey(t, b, "its id with another secret", first[:len(first)-1]+"!", errKey)
		expectKey(t, b, "the password", "right", errKey)
		session := begin(t, a, "app", first)
		expectOpen(t, b, "a key's session", session, true)

		store.write(apikey.Collection.Remove(revoked.Path()))
		upkeep(t, a) // it has a use to store, which must not bring the key back
		expectKey(t, b, "a revoked key", first, errKey)
		expectOpen(t, b, "a revoked key's session", session, false)
		expectKey(t, b, "the other key", second, nil)
		time.Sleep(time.Hour)
		expectKey(t, b, "an expired key", second, errKey)
	})
}

func TestLimitedKeyPassesOnlyForWhatItCovers(t *testing.T) {
	store := newStore(t)
	v := store.start(settings("right"))
	for _, scope := range []apikey.Scope{apikey.Full, apikey.Send, apikey.Read} {
		l := login("app", store.add(&apikey.Key{Scope: scope}), here)
		for _, l.Need = range []apikey.Scope{"", apikey.Full, apikey.Send, apikey.Read} {
			u, err := v.Check(t.Context(), l)
			if covered := scope == apikey.Full || scope == l.Need; covered != (err == nil) || (!covered && !errors.Is(err, ErrScope)) {
				t.Errorf("a %s key for the need %q: %v", scope, l.Need, err)
			}
			if err == nil && (u.Limited() != (scope != apikey.Full) || u.ReadOnly != (scope == apikey.Read)) {
				t.Errorf("a %s key gives %+v", scope, u)
			}
		}
	}
}

func TestKeyMeetsTheSameConditionsAsThePassword(t *testing.T) {
	store := newStore(t)
	c := settings("right")
	v := store.start(c)
	secret, operators := store.add(new(apikey.Key)), store.add(&apikey.Key{Owner: apikey.Owner{Name: "ops", Operator: true}})
	c.Accounts[0].AllowFrom = []config.Network{{Prefix: netip.MustParsePrefix("198.51.100.0/24")}}
	expectKey(t, v, "from elsewhere", secret, errAddress)
	c.Accounts[0].AllowFrom, c.Accounts[0].CertificateName = nil, "app"
	expectKey(t, v, "without a certificate", secret, errCertificate)
	if _, err := v.CheckKey(t.Context(), Login{Password: operators, AccountsOnly: true}); !errors.Is(err, errListener) {
		t.Errorf("an operator's key on the applications' port: %v", err)
	}
	store.failure = errors.New("no quorum")
	expectKey(t, v, "on a node that is behind", operators, ErrUnavailable)
	if _, err := v.Check(t.Context(), login("ops", "theirs", here)); err != nil {
		t.Errorf("a password on that node: %v", err)
	}
}

func TestKeyNeitherWaitsForWrongPasswordsNorClearsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t)
		v := store.start(settings("right"))
		failUntilSlowed(t, v, login("app", "wrong", here))
		expect(t, v, login("app", store.add(new(apikey.Key)), here), nil, 0)
		expect(t, v, login("app", "wrong", here), ErrPassword, interval)
	})
}

func TestKeysOfARemovedOwnerNeverWorkForANewcomer(t *testing.T) {
	for _, cluster := range []*config.Cluster{nil, {}} {
		with, without := settings("right"), &config.Config{Operators: []config.Operator{{Name: "app", Password: "p"}}}
		with.Cluster, without.Cluster = cluster, cluster
		for how, remove := range map[string]func(*memoryStore, *Verifier) *Verifier{
			"by a reload": func(_ *memoryStore, v *Verifier) *Verifier { v.Configure(without); return v },
			"while stopped": func(m *memoryStore, _ *Verifier) *Verifier {
				v := m.restart(without)
				v.findOrphans(t.Context())
				return v
			},
		} {
			store := newStore(t)
			v := store.start(with)
			secret := store.add(new(apikey.Key))
			v = remove(store, v)
			expectKey(t, v, how+", for an operator of that name", secret, errKey)
			v.Configure(with)
			expectKey(t, v, how, secret, errKey)
			upkeep(t, v)
			expectKey(t, store.restart(with), how+", after a restart", secret, errKey)
		}
	}
}

func TestKeysOutlastANodeThatLacksTheirOwner(t *testing.T) {
	store := newStore(t)
	with, without := settings("right"), &config.Config{Cluster: new(config.Cluster)}
	with.Cluster = without.Cluster
	a, b := store.start(with), store.start(without)
	secret := store.add(new(apikey.Key))
	upkeep(t, b)
	expectKey(t, b, "before its reload", secret, errKey)
	b.Configure(with)
	expectKey(t, b, "after it", secret, nil)

	atRunTime := store.add(&apikey.Key{OwnerStored: true})
	a.Configure(without) // as when a stored account does not fit the file
	upkeep(t, a)
	a.Configure(with)
	expectKey(t, a, "of an account that was out of force", atRunTime, nil)
}

func TestLastUseIsStoredWithoutAWriteForEachRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t)
		v := store.start(settings("right"))
		secret := store.add(new(apikey.Key))
		lastUse := func(v *Verifier) time.Time { return v.Keys(apikey.Owner{Name: "app"})[0].LastUse() }
		if upkeep(t, v); !lastUse(v).IsZero() || store.edits != 1 {
			t.Errorf("an unused key was used at %v, after %d edits", lastUse(v), store.edits)
		}
		for range time.Hour / upkeepEvery {
			time.Sleep(upkeepEvery)
			expectKey(t, v, "in use", secret, nil)
			upkeep(t, v)
		}
		if !lastUse(v).Equal(time.Now()) || store.edits != 1+4 {
			t.Errorf("the last use is %v, after %d edits", lastUse(v), store.edits)
		}
		if err := v.Flush(t.Context()); err != nil || !lastUse(store.restart(settings("right"))).Equal(time.Now()) {
			t.Errorf("the last use did not outlast a stop: %v", err)
		}
	})
}

func TestPreviousPasswordWorksUntilItIsRemoved(t *testing.T) {
	for _, secrets := range [][2]config.Secret{{"old", "new"}, {hashed("old"), hashed("new")}} {
		old, overlap := settings(secrets[0]), settings(secrets[1])
		overlap.Accounts[0].PreviousPassword = secrets[0]
		v := New(old)
		bound, err := v.Check(t.Context(), login("app", "old", here))
		v.Configure(overlap)
		if _, renewal := v.Renew(bound, login("", "", here)); err != nil || renewal != nil {
			t.Errorf("a bind from before the change: %v, and then %v", err, renewal)
		}
		fresh := New(overlap)
		for password, want := range map[string]error{"old": nil, "new": nil, "": ErrPassword, "other": ErrPassword} {
			if _, err := fresh.Check(t.Context(), login("app", password, here)); !errors.Is(err, want) {
				t.Errorf("%q during the overlap: %v", password, err)
			}
		}
		v.Configure(settings(secrets[1]))
		_, err = v.Check(t.Context(), login("app", "old", here))
		if _, renewal := v.Renew(bound, login("", "", here)); err == nil || renewal == nil {
			t.Errorf("after the overlap, the old password gives %v, and its bind %v", err, renewal)
		}
	}
}

func BenchmarkCheckKey(b *testing.B) {
	k := apikey.Key{Owner: apikey.Owner{Name: "app"}, Scope: apikey.Full}
	l := login("", k.Generate(), here)
	v := New(settings("right"))
	v.keys.Store(&keyring{byID: map[string]*Key{k.ID: {Key: k, local: new(keyState)}}})
	b.ReportAllocs()
	for b.Loop() {
		if _, err := v.CheckKey(b.Context(), l); err != nil {
			b.Fatal(err)
		}
	}
}
