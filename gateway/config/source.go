package config

import (
	"errors"
	"os"
	"reflect"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// Source is the text of a file, from which its tables can be shown as they were written. A nil one has no tables.
type Source struct {
	keys func() (Keys, error)
}

// ReadSource reads a file. It is parsed only when that is needed. For a pipe, which has been read by [Load], it returns nil.
func ReadSource(file string) (*Source, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	text, err := readSource(file)
	if err != nil {
		return nil, err
	}
	return &Source{keys: sync.OnceValues(func() (Keys, error) { return parseKeys(file, text) })}, nil
}

func parseKeys(file string, text []byte) (Keys, error) {
	var typed map[string]any
	if toml.Unmarshal(text, &typed) != nil { // its error may quote a password
		return nil, errors.New(file + " is not valid TOML; smsgw check says why")
	}
	n := normalizer{inFile: true}
	keys := n.table(reflect.TypeFor[Config](), "", typed)
	if n.faults != nil {
		return nil, errors.New(file + ": " + n.faults[0].Text)
	}
	return keys, nil
}

// Tables returns the keys of the file's tables of one kind, in order.
func (s *Source) Tables(kind Kind) (tables []Keys, err error) {
	if s == nil {
		return nil, nil
	}
	keys, err := s.keys()
	list, _ := keys[string(kind)].([]any)
	for _, item := range list {
		table, _ := item.(map[string]any)
		tables = append(tables, table)
	}
	return tables, err
}
