package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/smpp/text"
)

// check holds the rules that span keys, and builds what is derived from them.
func (l *loader) check(c *Config) {
	top := l.top()
	l.carriers = indexCarriers(c.Carriers)
	c.indexPolicies()
	l.checkRetention(&c.Retention, top.key("retention"))
	l.checkListeners(c)
	l.checkPasswords(c)
	l.checkCountries(c)
	l.checkPrices(c)
	l.checkRewrites(c.Rewrites, top)
	if c.Elasticsearch != nil {
		l.checkElasticsearch(c.Elasticsearch, top.key("elasticsearch"))
	}
	if c.Cluster != nil {
		l.checkCluster(c, top.key("cluster"))
	}
	accounts := make(map[string]bool, len(c.Accounts))
	carriers := make(map[string]bool)
	claims := make(map[claim]string)
	for i := range c.Accounts {
		at := top.item("account", i, c.Accounts[i].Name)
		l.checkName(c.Accounts[i].Name, accounts, at)
		l.checkAccount(c, &c.Accounts[i], claims, at)
		l.checkExchange(c, &c.Accounts[i], at)
	}
	for i := range c.Carriers {
		at := top.item("carrier", i, c.Carriers[i].Name)
		l.checkName(c.Carriers[i].Name, carriers, at)
		l.checkCarrier(c, &c.Carriers[i], at)
	}
	for i := range c.Routes {
		l.checkRoute(&c.Routes[i], accounts, top.item("route", i, c.Routes[i].Name))
	}
	l.warnOfUnreachableRoutes(c)
	l.warnOfNationalPrefixes(c)
	l.checkEscalations(c, accounts)
	for i, o := range c.Operators { // last, because they share the accounts' HTTP user names
		l.checkName(o.Name, accounts, top.item("operator", i, o.Name))
	}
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

func (l *loader) checkName(name string, taken map[string]bool, at place) {
	odd := func(r rune) bool { return r == ':' || unicode.IsSpace(r) || !unicode.IsPrint(r) }
	if len(name) > 64 || strings.ContainsFunc(name, odd) {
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

func (l *loader) checkAccount(c *Config, a *Account, claims map[claim]string, at place) {
	l.checkAlphabet(a.Alphabet, at)
	l.checkPinning(c, a, at)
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
