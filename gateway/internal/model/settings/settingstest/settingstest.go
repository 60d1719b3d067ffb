// Package settingstest makes settings for unit tests.
package settingstest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Tables is what a test adds to the account "app", which has the number 15555550100, and to the carrier "a", as TOML.
type Tables struct {
	Account, Carrier string
	Rest             string // further tables
}

// Account returns the table of a further account.
func Account(name, keys string) string {
	return fmt.Sprintf("[[account]]\nname = %q\npassword = \"secret\"\n%s\n", name, keys)
}

// Carrier returns the table of a further carrier.
func Carrier(name, keys string) string {
	return fmt.Sprintf("[[carrier]]\nname = %q\naddress = \"127.0.0.1:2776\"\nsystem_id = \"gw\"\n%s\n", name, keys)
}

// PriceList writes a sheet to a file, and returns the table that names it.
func PriceList(t testing.TB, name, sheet string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name+".csv")
	if err := os.WriteFile(file, []byte(sheet), 0o600); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("[[price_list]]\nname = %q\nfile = %q\n", name, file)
}

// New returns the snapshot of those tables.
func New(t testing.TB, tables Tables) *settings.Snapshot {
	t.Helper()
	source := "data_dir = \"data\"\n" + Account("app", "numbers = [\"15555550100\"]\n"+tables.Account) + Carrier("a", tables.Carrier) + tables.Rest
	c, err := config.Parse("smsgw.toml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return settings.New(c)
}
