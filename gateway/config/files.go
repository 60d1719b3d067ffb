package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize bounds the configuration and each file that it names, but for a price sheet.
const MaxFileSize = 16 << 20

// serviceCredentials is where systemd keeps the packaged service's credentials while it runs.
const serviceCredentials = "/run/credentials/smsgw.service"

// unread stands for a secret whose file or variable gave none, so that it is not also reported as missing or malformed.
const unread = "\x00unread"

// readFile reads a file of up to some whole number of MiB.
func readFile(file string, limit int) ([]byte, error) {
	f, err := os.Open(file)
	var text []byte
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(f, int64(limit)+1))
		_ = f.Close() // it was only read
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, &fs.PathError{Op: "cannot read", Path: file, Err: failure.Err}
	} else if len(text) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB; is it the right file?", file, limit>>20)
	}
	return text, nil
}

// readText reads a file as UTF-8, whichever byte order mark an editor gave it.
func readText(file string) ([]byte, error) {
	text, err := readFile(file, MaxFileSize)
	if err != nil {
		return nil, err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil || slices.Contains(text, 0) {
		return nil, fmt.Errorf("%s is not text, or is UTF-16 without a byte order mark; save it as UTF-8", file)
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, nil
}

// resolve starts a path from dir, or from the variable that it begins with.
func resolve(dir, path string) (_ string, err error) {
	if strings.HasPrefix(path, "$") {
		path = os.Expand(path, func(name string) string {
			value := os.Getenv(name)
			if value == "" && name == "CREDENTIALS_DIRECTORY" {
				return serviceCredentials
			} else if value == "" {
				err = fmt.Errorf("the variable $%s is not set; set it, or write the path in full", name)
			}
			return value
		})
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path), err
	}
	return filepath.Join(dir, path), err
}

func (l *loader) path(typed string, at place, key string) string {
	path, err := resolve(l.dir, typed)
	if err != nil {
		l.fault(at, fmt.Sprintf("%s: %v", key, err))
	}
	return path
}

// excuses reports whether err is only that a credential is out of an inspecting command's reach.
func (l *loader) excuses(at place, err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	if !ok || !l.inspecting || !strings.HasPrefix(failure.Path, serviceCredentials+"/") {
		return false
	}
	name := filepath.Base(failure.Path)
	l.unchecked = append(l.unchecked, l.describe(at, fmt.Sprintf(
		"the credential %q cannot be read from here, so it was not checked; the service needs LoadCredential=%s:FILE", name, name)))
	return true
}

// readSecret fills a table's secret from the file that key k names.
func (l *loader) readSecret(file string, table reflect.Value, k *key, in place) {
	if file == "" {
		return
	}
	secret := table.FieldByName(k.secret)
	key := k.name
	var text []byte
	path, err := resolve(l.dir, file)
	if err == nil {
		text, err = readText(path)
	}
	value := strings.TrimRight(string(text), "\r\n")
	switch at := in.key(key); {
	case !secret.IsZero():
		l.faultTwoSources(k, in)
	case l.excuses(at, err):
	case err != nil:
		l.fault(at, fmt.Sprintf("%s: %v; correct the path, or let the gateway's user read the file", key, err))
	case value == "" || strings.ContainsAny(value, "\r\n"):
		l.fault(at, fmt.Sprintf("%s: %s must hold the secret alone, on one line", key, file))
	default:
		secret.SetString(value)
		return
	}
	secret.SetString(unread)
}
