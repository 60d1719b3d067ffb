package auth

import (
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/smsgw/smsgw/gateway/config"
)

func settings(password config.Secret) *config.Config {
	return &config.Config{Accounts: []config.Account{{Name: "app", Password: password}}, Operators: []config.Operator{{Name: "ops", Password: "theirs"}}}
}

func hashed(password string) config.Secret {
	hash, _ := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	return config.Secret(hash)
}

func login(name, password, from string) Login {
	return Login{Name: name, Password: password, From: netip.MustParseAddr(from)}
}

// expect requires an outcome after a wait, which is exact under synctest.
func expect(t *testing.T, v *Verifier, l Login, want error, wait time.Duration) {
	t.Helper()
	began := time.Now()
	if _, err := v.Check(t.Context(), l); !errors.Is(err, want) || time.Since(began) != wait {
		t.Errorf("%+v: got %v after %v, want %v after %v", l, err, time.Since(began), want, wait)
	}
}

func TestOnlyThePasswordItselfLogsIn(t *testing.T) {
	hash := hashed("right")
	for _, secret := range []config.Secret{"right", hash} {
		synctest.Test(t, func(t *testing.T) {
			v := New(settings(secret))
			for range 2 { // before the password is remembered, and after
				for i, wrong := range []string{"", "Right", "right ", "right\x00right", "theirs", string(hash)} {
					expect(t, v, login("app", wrong, fmt.Sprint("192.0.2.", i)), ErrPassword, 0)
				}
				expect(t, v, login("app", "right", "192.0.2.99"), nil, 0)
			}
			expect(t, v, login("", "", "192.0.2.99"), ErrPassword, 0)
		})
	}
}

func TestHashIsComputedOnceEvenAcrossAReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hash := hashed("right")
		v := New(settings(hash))
		expect(t, v, login("app", "right", "192.0.2.1"), nil, 0)
		v.hashing <- struct{}{} // from here on, a login that hashes would deadlock
		v.Configure(settings(hash))
		expect(t, v, login("app", "right", "192.0.2.1"), nil, 0)
		expect(t, v, login("app", "wrong", "192.0.2.1"), ErrPassword, 0)

		<-v.hashing
		v.Configure(settings(hashed("new")))
		expect(t, v, login("app", "right", "192.0.2.1"), ErrPassword, 0)
		expect(t, v, login("app", "new", "192.0.2.1"), nil, 0)
	})
}

// failUntilSlowed uses up a caller's free failures, and the first turn, which comes at once.
func failUntilSlowed(t *testing.T, v *Verifier, l Login) {
	t.Helper()
	for range freeFailures + 1 {
		expect(t, v, l, ErrPassword, 0)
	}
}

func TestRepeatedFailuresSlowOnlyThatCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := New(settings("right"))
		failUntilSlowed(t, v, login("app", "wrong", "2001:db8::1"))
		expect(t, v, login("app", "wrong", "2001:db8::2"), ErrPassword, interval)
		expect(t, v, login("app", "right", "2001:db8:1::1"), nil, 0)
		expect(t, v, login("ops", "theirs", "2001:db8::1"), nil, 0)
		expect(t, v, login("app", "right", "2001:db8::1"), nil, interval) // or the wait would tell a guess's outcome
		expect(t, v, login("app", "right", "2001:db8::1"), nil, 0)

		failUntilSlowed(t, v, login("nobody", "wrong", "192.0.2.1"))
		expect(t, v, login("somebody", "wrong", "::ffff:192.0.2.1"), ErrPassword, interval)
	})
}

func TestFailuresAreForgiven(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := New(settings("right"))
		failUntilSlowed(t, v, login("app", "wrong", "192.0.2.1"))
		time.Sleep(forgiveAfter + time.Minute)
		failUntilSlowed(t, v, login("app", "wrong", "192.0.2.1"))
	})
}

func TestLoginsAtOnceGetFewGuessesButAllRightOnesPass(t *testing.T) {
	for password, most := range map[string]int32{"wrong": freeFailures, "right": 100} {
		synctest.Test(t, func(t *testing.T) {
			v := New(settings(hashed("right")))
			v.hashing <- struct{}{} // so that all are waiting before the first is judged
			var judged atomic.Int32
			var logins sync.WaitGroup
			for range 100 {
				logins.Go(func() {
					if _, err := v.Check(t.Context(), login("app", password, "192.0.2.1")); !errors.Is(err, ErrTooMany) {
						judged.Add(1)
					}
				})
			}
			synctest.Wait()
			<-v.hashing
			if logins.Wait(); judged.Load() != most {
				t.Errorf("%d logins with the %s password were judged, want %d", judged.Load(), password, most)
			}
		})
	}
}

func TestCallersInMemoryAreBounded(t *testing.T) {
	var p penalties
	for i := range 2 * maxCallers {
		p.note(caller{name: fmt.Sprint(i)}, false)
	}
	if len(p.callers) > maxCallers {
		t.Errorf("%d callers are remembered", len(p.callers))
	}
}
