package config

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// reference matches what a shell or Compose would replace: ${NAME} anywhere, or $NAME alone.
	reference = regexp.MustCompile(`\$\{[A-Za-z_]\w*(:?[-?][^}]*)?\}|^\$[A-Z_][A-Z0-9_]*$`)
)

// namesVariable reports whether k names the environment variable that holds a secret, as opposed to its file.
func (k *key) namesVariable() bool { return k.secret != "" && strings.HasSuffix(k.name, "_env") }

// isKnown reports whether the secret is set and could be read, so that its form can be checked.
func (s Secret) isKnown() bool { return s != "" && s != unread }

// readVariable fills a table's secret from the environment variable that key k names.
func (l *loader) readVariable(name string, table reflect.Value, k *key, in place) {
	if name == "" {
		return
	}
	secret := table.FieldByName(k.secret)
	text, isSet := os.LookupEnv(name)
	value := strings.TrimRight(text, "\r\n")
	switch at := in.key(k.name); {
	case !secret.IsZero():
		l.faultTwoSources(k, in)
	case !variableName.MatchString(name): // it is not shown, for it may be the secret itself
		l.fault(at, fmt.Sprintf(`%s must be the name of a variable alone, without $ or braces, as in "ACME_PASSWORD"`, k.name))
	case !isSet && l.inspecting:
		l.unchecked = append(l.unchecked, l.describe(at, fmt.Sprintf(
			"%s: the variable %s is not set here, so it was not checked; the gateway does not start without it", k.name, name)))
	case !isSet:
		l.fault(at, fmt.Sprintf("%s: the variable %s is not set; set it in the gateway's environment, or correct the name", k.name, name))
	case value == "" || strings.ContainsAny(value, "\r\n"):
		l.fault(at, fmt.Sprintf("%s: the variable %s must hold the secret alone, on one line", k.name, name))
	default:
		secret.SetString(value)
		return
	}
	secret.SetString(unread)
}

// faultTwoSources reports that the secret of key k has come from another key already.
func (l *loader) faultTwoSources(k *key, in place) {
	plain := k.name[:strings.LastIndexByte(k.name, '_')]
	other := plain
	for _, source := range []string{plain + "_file", plain + "_env"} {
		if source != k.name && l.has(in.key(source)) {
			other = source
		}
	}
	l.fault(in.key(k.name), fmt.Sprintf("both %s and %s are set; keep one", other, k.name))
}

// warnOfReference points out a secret that was written as if the file's variables were replaced.
func (l *loader) warnOfReference(s Secret, k *key, at place) {
	if strings.Contains(string(s), "$") && reference.MatchString(string(s)) {
		l.unchecked = append(l.unchecked, l.describe(at, fmt.Sprintf(
			`%s looks like ${NAME}, but is taken literally; to read it from the environment, write %s_env = "NAME"`, k.name, k.name)))
	}
}
