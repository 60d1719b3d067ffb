package config_test

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestAmountsOfCreditAreReadExactlyOrRefused(t *testing.T) {
	for keys, want := range map[string]string{
		`overdraft = "5.25"`: "5.25",
		`overdraft = 5`:      "5.00", // and not five millionths
		`overdraft = 0.1`:    `must be text in "quotes"`,
		`overdraft = "5,25"`: "is not an amount",
		`overdraft = "-5"`:   "cannot be negative",
		`low_balance = "-1"`: "cannot be negative",
		`prepaid = true`:     "set price_list too",
	} {
		c, err := config.Parse("smsgw.toml", []byte("data_dir = \"data\"\n[[account]]\nname = \"app\"\npassword = \"secret\"\n"+keys))
		if err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %q, want %q", keys, err, want)
		} else if err == nil && c.Accounts[0].Overdraft.String() != want {
			t.Errorf("%s gives an overdraft of %v, want %s", keys, c.Accounts[0].Overdraft, want)
		}
	}
}
