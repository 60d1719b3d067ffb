package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/smpp/text"
)

// check holds the rules that span keys, and builds what is derived from them.
func (l *loader) check(c *Config) {
	l.checkGateway(c)
	accounts := l.checkObjects(c)
	l.checkEscalations(c, accounts)
}

// checkGateway checks the tables that only a file can have, and reads the files that they name.
func (l *loader) checkGateway(c *Config) {
	top := l.top()
	c.indexPolicies()
	l.checkRetention(&c.Retention, top.key("retention"))
	l.checkListeners(c)
	l.checkDenied(c)
	l.checkPublicURL(&c.HTTP)
	l.checkPrices(c)
	l.checkRewrites(c.Rewrites, top)
	if c.Elasticsearch != nil {
		l.checkElasticsearch(c.Elasticsearch, top.key("elasticsearch"))
	}
	if c.SSO != nil {
		l.checkSSO(c.SSO, top.key("sso"))
	}
	if c.Cluster != nil {
		l.checkCluster(c, top.key("cluster"))
	}
}

// checkObjects checks the accounts, carriers, routes and operators, and returns the accounts' names. It runs again in each [Merge].
func (l *loader) checkObjects(c *Config) (accounts map[string]bool) {
	l.carriers = indexCarriers(c.Carriers)
	accounts = l.checkNames(c)
	l.checkPasswords(c)
	l.checkCountries(c)
	l.checkPriceListNames(c)
	for a, at := range l.eachAccount(c) {
		l.checkAccount(c, a, at)
		l.checkExchange(c, a, at)
		l.checkProtection(a, at)
	}
	l.checkClaims(c)
	for carrier, at := range l.eachCarrier(c) {
		l.checkCarrier(c, carrier, at)
	}
	for r, at := range l.eachRoute(c) {
		l.checkRoute(r, accounts, at)
	}
	l.warnOfUnreachableRoutes(c)
	l.warnOfNationalPrefixes(c)
	return accounts
}

// checkNames returns those of the accounts.
func (l *loader) checkNames(c *Config) (accounts map[string]bool) {
	top := l.top()
	accounts = make(map[string]bool, len(c.Accounts))
	for i := range c.Accounts {
		l.checkName(c.Accounts[i].Name, accounts, top.item("account", i, c.Accounts[i].Name))
	}
	carriers := make(map[string]bool)
	for i := range c.Carriers {
		l.checkName(c.Carriers[i].Name, carriers, top.item("carrier", i, c.Carriers[i].Name))
	}
	users := maps.Clone(accounts) // operators share the accounts' HTTP user names
	for i, o := range c.Operators {
		l.checkName(o.Name, users, top.item("operator", i, o.Name))
	}
	return accounts
}

func (l *loader) report(at place, err error) {
	switch _, unreadable := errors.AsType[*fs.PathError](err); {
	case err == nil || l.excuses(at, err):
	case unreadable:
		l.fault(at, err.Error()+"; correct the path, or let the gateway's user read the file")
	default:
		l.fault(at, err.Error())
	}
}

func isName(name string) bool {
	odd := func(r rune) bool { return r == ':' || unicode.IsSpace(r) || !unicode.IsPrint(r) }
	return len(name) <= 64 && !strings.ContainsFunc(name, odd)
}

func (l *loader) checkName(name string, taken map[string]bool, at place) {
	if !isName(name) {
		l.fault(at.key("name"), "use a name of up to 64 characters, without spaces or colons")
	} else if taken[name] {
		l.fault(at.key("name"), "this name is already taken; choose another")
	}
	taken[name] = true
}

func (l *loader) checkRetention(r *Retention, at place) {
	if r.FinalState.Duration <= r.History.Duration {
		return
	}
	if l.has(at.key("final_state")) {
		l.fault(at.key("final_state"), "final_state is longer than history, and is part of it; shorten it or lengthen history")
	}
	r.FinalState = r.History
}

// A claim is an account's right to inbound messages.
type claim struct {
	number  Pattern
	keyword string
}

func (l *loader) checkAccount(c *Config, a *Account, at place) {
	l.checkAlphabet(a.Alphabet, at)
	l.checkPinning(c, a, at)
	l.checkCredit(a, at)
	a.Rewrites = c.Rewrites
	if a.CertificateName != "" && (c.SMPP.TLS == nil || c.SMPP.TLS.ClientCAFile == "") && (c.HTTP.TLS == nil || c.HTTP.TLS.ClientCAFile == "") {
		l.fault(at.key("certificate_name"), "no listener asks for a client certificate; set client_ca_file in [smpp.tls]")
	}
	for i, word := range a.Keywords {
		a.Keywords[i] = strings.ToUpper(strings.TrimSpace(word))
		if len(strings.Fields(word)) != 1 {
			l.fault(at.key("keywords"), fmt.Sprintf("the keyword %q is not one word; list each word by itself", word))
		}
	}
}

func (l *loader) checkClaims(c *Config) {
	l.checkSIDs(c)
	claims := make(map[claim]string, len(c.Accounts))
	for i := range c.Accounts {
		l.claimInbound(&c.Accounts[i], claims, l.top().item("account", i, c.Accounts[i].Name))
	}
}

func (l *loader) claimInbound(a *Account, claims map[claim]string, at place) {
	for _, number := range orZero(a.Numbers) {
		for _, keyword := range orZero(a.Keywords) {
			this := claim{number: number, keyword: keyword}
			if other, ok := claims[this]; ok && other != a.Name && this != (claim{}) {
				l.fault(at.key("numbers"), fmt.Sprintf("account %q already gets %q; give one of them another number or keyword",
					other, strings.TrimSpace(number.Key+" "+keyword)))
			}
			claims[this] = a.Name
		}
	}
}

func orZero[T any](list []T) []T {
	if len(list) == 0 {
		return make([]T, 1)
	}
	return list
}

func (l *loader) checkAlphabet(a text.Alphabet, at place) {
	if a == text.Binary {
		l.fault(at.key("alphabet"), "alphabet is binary; use gsm, gsm-packed, latin1, ascii or ucs2")
	}
}
