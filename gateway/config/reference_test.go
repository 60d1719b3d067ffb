package config

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/configuration.md")

const referenceFile = "../../docs/configuration.md"

const referenceStart = `<!-- Generated from gateway/config by "make docs". Do not edit. -->
# Configuration

The file is [TOML](https://toml.io), by default ´/etc/smsgw/smsgw.toml´; ´--config´ or ´SMSGW_CONFIG´ names another.
´smsgw init´ writes one, ´smsgw check´ checks it, and [a reload](operating.md#reload) applies it.
An unknown key is an error. The file may be UTF-8, or UTF-16 with a byte order mark, with any line endings, up to 16 MiB.

| Type | Written as |
|---|---|
| duration | ´"90s"´, ´"6h"´, ´"7d"´, ´"1d12h"´ |
| size | ´"500MB"´, ´"1.5GiB"´ |
| address | ´"127.0.0.1:2775"´, ´"[::1]:2775"´, ´"smsc.example.com:2775"´ |
| path | Absolute, from the file's folder, or from a variable: ´"$CREDENTIALS_DIRECTORY/acme"´ |
| secret | Text that is never logged or shown; see [Secrets](operating.md#secrets) |
| variable | The name of an environment variable, without a dollar sign: ´"ACME_PASSWORD"´ |
| status | An SMPP command_status: ´0x58´, ´88´ or ´"ESME_RTHROTTLED"´ |
| network | ´"192.0.2.7"´ or ´"192.0.2.0/24"´ |

## Top level
`

func TestReferenceIsInStep(t *testing.T) {
	var want strings.Builder
	want.WriteString(strings.ReplaceAll(referenceStart, "´", "`"))
	writeTable(t, &want, reflect.TypeFor[Config](), "")
	if *update {
		if err := os.WriteFile(referenceFile, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referenceFile); err != nil || string(got) != want.String() {
		t.Errorf("docs/configuration.md is not in step with the code; rewrite it with: make docs (%v)", err)
	}
}

// writeTable writes a table's keys, and then each table within it.
func writeTable(t *testing.T, w *strings.Builder, table reflect.Type, path string) {
	var within []reflect.StructField
	w.WriteString("\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n")
	for _, f := range keysOf(table) {
		key, doc := f.Tag.Get("toml"), f.Tag.Get("doc")
		if !strings.HasSuffix(doc, ".") {
			t.Errorf("%s%s needs a sentence in its doc tag", path, key)
		}
		if len(keysOf(element(f.Type))) > 0 {
			within = append(within, f.StructField)
			continue
		}
		fmt.Fprintf(w, "| `%s` | %s | %s | %s |\n", key, typeOf(f.StructField), defaultOf(f.StructField), markdown(doc))
	}
	for _, f := range within {
		name := path + f.Tag.Get("toml")
		header := "[" + name + "]"
		if f.Type.Kind() == reflect.Slice {
			header = "[" + header + "]"
		}
		fmt.Fprintf(w, "\n%s `%s`\n\n%s\n", strings.Repeat("#", 2+strings.Count(name, ".")), header, markdown(f.Tag.Get("doc")))
		if f.Tag.Get("required") != "" {
			w.WriteString("It is required.\n")
		}
		writeTable(t, w, element(f.Type), name+".")
	}
}

func markdown(text string) string { return strings.NewReplacer("|", `\|`, "*", `\*`).Replace(text) }

func element(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		return t.Elem()
	}
	return t
}

func typeOf(f reflect.StructField) string {
	name := "text"
	switch t := element(f.Type); {
	case f.Tag.Get("enum") != "":
		name = "`\"" + strings.Join(strings.Fields(f.Tag.Get("enum")), "\"`, `\"") + "\"`"
	case f.Tag.Get("address") != "":
		name = "address"
	case f.Tag.Get("secret") != "" && strings.HasSuffix(f.Tag.Get("toml"), "_env"):
		name = "variable"
	case f.Tag.Get("path") != "" || f.Tag.Get("secret") != "":
		name = "path"
	case strings.Contains(" Duration Size Secret Status Network ", " "+t.Name()+" "):
		name = strings.ToLower(t.Name())
	case t == reflect.TypeFor[int]():
		name = "integer"
	case t.Kind() == reflect.Float64:
		name = "number"
	case t.Kind() == reflect.Bool:
		name = "boolean"
	case t.Kind() == reflect.Map:
		name = "table of text"
	}
	switch low, high := f.Tag.Get("min"), f.Tag.Get("max"); {
	case f.Type.Kind() == reflect.Slice:
		return "list of " + name
	case high != "":
		return fmt.Sprintf("%s, %s to %s", name, low, high)
	case low != "":
		return fmt.Sprintf("%s, from %s", name, low)
	}
	return name
}

func defaultOf(f reflect.StructField) string {
	switch text, ok := f.Tag.Lookup("default"); {
	case f.Tag.Get("required") != "":
		return "required"
	case ok:
		parseLiteral(f.Type, text) // it panics on a default that could never be loaded
		return "`" + text + "`"
	case f.Type.Kind() == reflect.Bool:
		return "`false`"
	}
	return ""
}
