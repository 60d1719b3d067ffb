package config

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

// maxHashCost keeps a first login to about a second.
const maxHashCost = 14

var (
	bcryptHash = regexp.MustCompile(`^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$`)
	anyHash    = regexp.MustCompile(`^\$(1|2[abxy]?|5|6|y|apr1|argon2\w*|scrypt)\$`)
)

// IsHash reports whether the secret is a bcrypt hash of a password.
func (s Secret) IsHash() bool { return bcryptHash.MatchString(string(s)) }

// checkPasswords keeps a hash that cannot be used from being taken for the password itself.
func (l *loader) checkPasswords(c *Config) {
	check := func(s Secret, at place, key string) {
		if !anyHash.MatchString(string(s)) {
			return
		}
		if cost, err := bcrypt.Cost([]byte(s)); !s.IsHash() || err != nil || cost > maxHashCost {
			l.fault(at.key(key), fmt.Sprintf(
				"%s looks like a hash, but is not a whole bcrypt hash with a cost of 4 to %d; make one with smsgw passwd", key, maxHashCost))
		}
	}
	for a, at := range l.eachAccount(c) {
		check(a.Password, at, "password")
		check(a.PreviousPassword, at, "previous_password")
	}
	for o, at := range l.eachOperator(c) {
		check(o.Password, at, "password")
	}
	for carrier, at := range l.eachCarrier(c) {
		if carrier.Password.IsHash() {
			l.fault(at.key("password"),
				"password is a hash, but the carrier must be sent the password itself; use password_file to keep it out of this file")
		}
	}
}

func (l *loader) checkListeners(c *Config) {
	at := func(table string) place {
		p := l.top()
		for name := range strings.SplitSeq(table, ".") {
			p = p.key(name)
		}
		return p
	}
	taken := make(map[string]string)
	claim := func(table, address string) {
		if other := taken[address]; other != "" && address != "" && !strings.HasSuffix(address, ":0") {
			l.fault(at(table).key("listen"), fmt.Sprintf("[%s] and [%s] both listen on %s; give one of them another port", other, table, address))
		}
		taken[address] = table
	}
	secure := func(table string, t *ServerTLS) {
		if t != nil {
			claim(table, t.Listen)
			l.report(at(table), t.load())
		}
	}
	claim("smpp", c.SMPP.Listen)
	claim("http", c.HTTP.Listen)
	claim("admin", c.Admin.Listen)
	if c.Cluster != nil {
		claim("cluster", c.Cluster.Listen)
	}
	secure("smpp.tls", c.SMPP.TLS)
	secure("http.tls", c.HTTP.TLS)
	secure("admin.tls", c.Admin.TLS)
	l.checkAdmin(c.Admin, at("admin"))
}
