package sso

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/gateway/config"
)

// maxName is the most that OpenID Connect allows for sub, and is above any email address.
const maxName = 255

// Person is someone whom the provider has signed in.
type Person struct {
	Subject  string // the provider's id, which outlasts a change of name
	Name     string
	Role     string
	HideText bool
}

// claims are what the provider says of a person. Their names and shapes are the provider's choice.
type claims map[string]json.RawMessage

// find returns a claim, or nil. A name with dots is first taken whole, since it may be a URL, and then as a path.
func (c claims) find(name string) json.RawMessage {
	if verified := string(c["email_verified"]); name == "email" && (verified == "false" || verified == `"false"`) {
		return nil // anybody could have typed it
	}
	if value, ok := c[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	var within claims
	if json.Unmarshal(c[first], &within) != nil {
		return nil
	}
	return within.find(rest)
}

// values returns a claim's text, the texts of its list, or the names in its object.
func (c claims) values(name string) []string {
	var (
		value  = c.find(name)
		list   []string
		one    string
		object claims
	)
	switch {
	case json.Unmarshal(value, &list) == nil:
		return list
	case json.Unmarshal(value, &one) == nil:
		return []string{one}
	case json.Unmarshal(value, &object) == nil:
		return slices.Sorted(maps.Keys(object))
	}
	return nil
}

func (c claims) text(name string) string { return strings.TrimSpace(cmp.Or(c.values(name)...)) }

// name returns what the settings name a person by, short of the subject.
func (c claims) name(s *config.SSO) string {
	if s.NameClaim != "" {
		return c.text(s.NameClaim)
	}
	return cmp.Or(c.text("email"), c.text("preferred_username"))
}

// suffice reports whether there is no need to ask for more.
func (c claims) suffice(s *config.SSO) bool { return c.name(s) != "" && c.find(s.RoleClaim) != nil }

func (c claims) person(s *config.SSO) (Person, error) {
	p := Person{Subject: c.text("sub")}
	p.Name = cmp.Or(c.name(s), p.Subject)
	if p.Name == "" || len(p.Name) > maxName || strings.ContainsFunc(p.Name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return Person{}, fmt.Errorf("the person's name is not one line of 1 to %d bytes; choose another name_claim", maxName)
	}
	has := c.values(s.RoleClaim)
	hasOneOf := func(listed []string) bool {
		return slices.ContainsFunc(has, func(value string) bool { return value != "" && slices.Contains(listed, value) })
	}
	switch {
	case hasOneOf(s.Admins):
		p.Role = "admin"
	case hasOneOf(s.Viewers):
		p.Role = "viewer"
	default:
		return Person{}, fmt.Errorf("%w: the claim %q of %s has %.1000s", ErrNoRole, s.RoleClaim, p.Name, fmt.Sprintf("%q", has))
	}
	p.HideText = hasOneOf(s.HideText)
	return p, nil
}
