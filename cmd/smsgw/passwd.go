package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/smsgw/smsgw/gateway"
)

// maxPassword is all that bcrypt reads.
const maxPassword = 72

type passwdCmd struct{}

func (*passwdCmd) Help() string {
	return "It asks for the password, or reads it from standard input. Give the hash as the password of an account or an operator."
}

func (*passwdCmd) Run(ctx context.Context, c *console) error {
	password, err := c.readPassword(ctx, "Password: ", "Again: ")
	switch {
	case err != nil:
		return err
	case password == "" || len(password) > maxPassword || strings.ContainsFunc(password, unicode.IsControl):
		return errors.New("a password is one line of 1 to 72 bytes of UTF-8")
	}
	hash, err := gateway.HashPassword(password)
	if err == nil {
		c.printf("%s\n", hash)
	}
	return err
}

// readPassword asks at a terminal once for each prompt, and otherwise reads standard input.
func (c *console) readPassword(ctx context.Context, prompts ...string) (string, error) {
	in, ok := c.in.(*os.File)
	if !ok || !term.IsTerminal(int(in.Fd())) {
		text, err := io.ReadAll(io.LimitReader(c.in, 4*maxPassword))
		return strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n"), err
	}
	// In raw mode Ctrl-C is input, so the terminal is always put back as it was.
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return "", err
	}
	restore := func() { _ = term.Restore(int(in.Fd()), before) } // the terminal has gone
	defer restore()
	defer context.AfterFunc(ctx, restore)()
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, c.err}, "")
	typed := make([]string, len(prompts))
	for i, prompt := range prompts {
		if typed[i], err = terminal.ReadPassword(prompt); err != nil && !errors.Is(err, term.ErrPasteIndicator) {
			return "", errors.New("no password was given")
		}
	}
	if typed[0] != typed[len(typed)-1] {
		return "", errors.New("the two differ; try again")
	}
	return typed[0], nil
}
