package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/systemd"
)

type initCmd struct {
	Config string `short:"c" env:"SMSGW_CONFIG" placeholder:"FILE" help:"The file to write (default: ${config} for root, otherwise smsgw.toml here)."`
	Empty  bool   `help:"Write only an admin, who then adds accounts and carriers in the console."`
}

func (cmd *initCmd) Help() string {
	return "It fills in the file that the package installed, but never replaces one that has been edited."
}

const firstTables = `[[account]]
name = "app"
password = %q
numbers = ["` + demoSender + `"]

# A person who may see every account's messages.
[[operator]]
name = "admin"
password = %q

# This is "smsgw sim", which only pretends to deliver. Put your carrier in its place.
[[carrier]]
name = "sim"
address = "127.0.0.1:2776"
system_id = "smsgw"`

const onlyAdmin = `# A person who may see every account's messages, and add accounts and carriers in the console.
[[operator]]
name = "admin"
password = %q`

func (cmd *initCmd) Run(c *console) error {
	file := cmd.Config
	if file == "" && os.Geteuid() == 0 {
		file = systemConfig
	} else if file == "" {
		file = "smsgw.toml"
	}
	if old, err := os.ReadFile(file); err == nil && len(old) > 0 && string(old) != systemd.PackagedConfig {
		return fmt.Errorf("%s has settings already, and is left as it is; to start afresh, move it away or name another file with --config", file)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; use sudo, or name another file with --config", err)
	}
	path, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	app := newPassword(8)
	admin := newPassword(20) // SMPP has room for eight characters
	tables := fmt.Sprintf(firstTables, app, admin)
	if cmd.Empty {
		tables = fmt.Sprintf(onlyAdmin, admin)
	}
	text := regexp.MustCompile(`(?m)^# Nobody can log in yet.*$`).ReplaceAllLiteralString(systemd.PackagedConfig, tables)
	group := -1
	if path != systemConfig {
		text = strings.Replace(text, `"/var/lib/smsgw"`, `"data"`, 1)
	} else if g, err := user.LookupGroup("smsgw"); err == nil {
		group, _ = strconv.Atoi(g.Gid) // on Linux it is a number
	}
	if err := writeConfig(file, text, group); err != nil {
		return err
	}
	logins := [][]string{{"", "account", "app", app, "for SMPP on 127.0.0.1:2775 and HTTP on 127.0.0.1:8775"}, {"", "operator", "admin", admin, "for HTTP"}}
	if cmd.Empty {
		logins = logins[1:]
	}
	c.printf("Wrote %s, with fresh passwords:\n\n", file)
	c.table(logins)
	cmd.firstSteps(c, file, path == systemConfig, group >= 0)
	return nil
}

// writeConfig lets the service's group read the file, if there is one.
func writeConfig(file, text string, group int) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return writeWhole(file, func(f *os.File) error {
		_, err := f.WriteString(text)
		if group >= 0 {
			err = errors.Join(err, f.Chown(-1, group), f.Chmod(0o640))
		}
		return err
	})
}

func (cmd *initCmd) firstSteps(c *console, file string, system, packaged bool) {
	name := shellWord(os.Args[0])
	flag := " --config " + shellWord(file)
	sudo := ""
	if os.Geteuid() == 0 && os.Getenv("SUDO_USER") != "" { // a bare machine may have no sudo
		sudo = "sudo "
	}
	if system {
		flag = ""
	}
	prefix := sudo + name
	start, reload := prefix+" serve"+flag+" &", prefix+" reload"+flag
	if packaged {
		start, reload = sudo+"systemctl enable --now smsgw", sudo+"systemctl reload smsgw"
	}
	if cmd.Empty {
		c.printf("\nNext, start the gateway, and log in at http://127.0.0.1:8775/ to add a carrier and an account:\n\n  %s\n", start)
		return
	}
	c.printf("\nNext, start a simulated carrier and the gateway, and send a message:\n\n")
	c.printf("  %s sim &\n  %s\n", name, start)
	c.printf("  %s send%s --to '+44 7700 900123' 'Hello'\n  %s search%s\n", prefix, flag, prefix, flag)
	c.printf("\nThen put your own carrier in the file, and run: %s\n", reload)
	if _, err := os.Stat(systemConfig); err == nil && !system {
		c.printf("To set up this machine's service instead, run: sudo smsgw init\n")
	}
}

// newPassword leaves out characters that look alike, or that a shell or a URL would need quoted.
func newPassword(length int) string {
	const alphabet = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	password := make([]byte, length)
	for i := range password {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet)))) // the system's reader never fails
		password[i] = alphabet[n.Int64()]
	}
	return string(password)
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord quotes a text for sh, if it needs that.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
