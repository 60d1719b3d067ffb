package sso

import (
	"encoding/json"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func personOf(roleClaim, document string) (Person, error) {
	var c claims
	if err := json.Unmarshal([]byte(document), &c); err != nil {
		return Person{}, err
	}
	return c.person(&config.SSO{RoleClaim: roleClaim, Admins: []string{"sms", "a@example.com"}, Viewers: []string{"support"}, HideText: []string{"support"}})
}

func TestRoleAndNameComeFromClaimsOfEachShape(t *testing.T) {
	for _, c := range []struct {
		roleClaim, document string
		want                Person // zero if the person is refused
	}{
		{"groups", `{"sub": "1", "email": "b@example.com", "groups": ["staff", "sms"]}`, Person{"1", "b@example.com", "admin", false}},
		{"groups", `{"sub": "1", "preferred_username": "b", "groups": "support"}`, Person{"1", "b", "viewer", true}},
		{"groups", `{"sub": "1", "groups": ["support", "sms"]}`, Person{"1", "1", "admin", true}},
		{"realm_access.roles", `{"sub": "1", "realm_access": {"roles": ["sms"]}}`, Person{"1", "1", "admin", false}},
		{"https://example.com/roles", `{"sub": "1", "https://example.com/roles": {"sms": {}}}`, Person{"1", "1", "admin", false}},
		{"email", `{"sub": "1", "email": "a@example.com", "email_verified": true}`, Person{"1", "a@example.com", "admin", false}},
		{"groups", `{"sub": "1", "email": "a@example.com", "email_verified": false, "groups": "sms"}`, Person{"1", "1", "admin", false}},
		{"email", `{"sub": "1", "email": "a@example.com", "email_verified": "false"}`, Person{}},
		{"groups", `{"sub": "1", "groups": ["SMS", "sms-old"]}`, Person{}},
		{"groups", `{"sub": "1", "groups": null}`, Person{}},
		{"groups", `{"sub": "1", "roles": ["sms"]}`, Person{}},
		{"groups", `{"sub": "1", "email": "a\nb", "groups": ["sms"]}`, Person{}},
		{"groups", `{"groups": ["sms"]}`, Person{}},
	} {
		if got, err := personOf(c.roleClaim, c.document); got != c.want || (err == nil) != (c.want != Person{}) {
			t.Errorf("%s gives %+v, %v", c.document, got, err)
		}
	}
}

func FuzzNobodyIsSignedInWithoutARoleAndAName(f *testing.F) {
	f.Add("a.b", `{"sub": "1", "a": {"b": ["sms"]}}`)
	f.Add("..", `{"": {"": {"": null}}}`)
	f.Fuzz(func(t *testing.T, roleClaim, document string) {
		if p, err := personOf(roleClaim, document); err == nil && (p.Role == "" || p.Name == "") {
			t.Errorf("%s gives %+v", document, p)
		}
	})
}
