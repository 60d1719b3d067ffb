package config

import (
	"strings"
	"testing"
)

func withCountry(top, account, rest string) (*Config, error) {
	return Parse("smsgw.toml", []byte("data_dir = 'data'\n"+top+"\n[[account]]\nname = 'app'\npassword = 'secret'\n"+account+
		"\n[[carrier]]\nname = 'a'\naddress = 'localhost:1'\nsystem_id = 'gw'\n"+rest))
}

func TestCountryIsInheritedAndListsFitInternationalNumbers(t *testing.T) {
	c, err := withCountry("country = 'gb'", "numbers = ['07700 900999', '0207946*', '88222']\nsenders = ['07700900999', 'Shop']",
		"country = 'FR'\n[[route]]\nprefixes = ['07']\ncarriers = ['a']")
	if err != nil {
		t.Fatal(err)
	}
	a := c.Accounts[0]
	if a.Country != "GB" || c.Carriers[0].Country != "FR" {
		t.Errorf("the account is in %q, and the carrier in %q", a.Country, c.Carriers[0].Country)
	}
	if !a.Numbers.Allow("447700900999") || !a.Numbers.Allow("442079460000") || len(a.Numbers) != 5 || !a.Senders.Allow("447700900999") {
		t.Errorf("its numbers are %v, and its senders %v", a.Numbers, a.Senders)
	}
	if warnings := strings.Join(c.Warnings, "\n"); !strings.Contains(warnings, "begin each prefix with a calling code") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestUnknownCountryIsReportedOnceOnItsLine(t *testing.T) {
	_, err := withCountry("country = 'UK'", "", "")
	if err == nil || strings.Count(err.Error(), `the country "UK" is unknown`) != 1 || !strings.Contains(err.Error(), "smsgw.toml:2") {
		t.Errorf("the error is %v", err)
	}
}
