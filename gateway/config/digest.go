package config

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Digests are short hashes of the tables that every node of a cluster should have alike.
type Digests struct {
	Accounts string `json:"accounts"`
	Carriers string `json:"carriers"`
	Routes   string `json:"routes"` // and escalations, rewrites and denied destinations
}

// Digests hashes what the tables mean, whatever their layout and the paths of their files.
// The hashes are keyed with the cluster's secret, so that no password can be guessed
// from them. Without that secret, all that counts of a password is whether it is set.
func (c *Config) Digests() Digests {
	d := digester{maps: make(map[uintptr]string)}
	if c.Cluster != nil {
		d.key = []byte(c.Cluster.Secret)
	}
	accounts := slices.Clone(c.Accounts)
	for i := range accounts { // here alone, no list means another thing than an empty one
		accounts[i].WebhookEvents = slices.DeleteFunc(slices.Clone(allEvents),
			func(events string) bool {
				a := &c.Accounts[i]
				return !a.Hooks(events) || (events == PumpingEvents && a.Pumping == "") || (events == BalanceEvents && a.LowBalance.Amount == 0)
			})
	}
	denied := d.unordered(reflect.ValueOf(c.DenyCountries)) + d.unordered(reflect.ValueOf(c.DenyPrefixes))
	return Digests{
		Accounts: d.sum(d.unordered(reflect.ValueOf(accounts))),
		Carriers: d.sum(d.unordered(reflect.ValueOf(c.Carriers))),
		Routes:   d.sum(d.text(reflect.ValueOf(c.Routes)) + d.unordered(reflect.ValueOf(c.Escalations)) + d.text(reflect.ValueOf(c.Rewrites)) + denied + c.pricesText()),
	}
}

type digester struct {
	key  []byte
	maps map[uintptr]string // the text of each, since accounts share theirs
}

func (d digester) sum(text string) string {
	mac := hmac.New(sha256.New, d.key)
	_, _ = io.WriteString(mac, text) // a hash takes any write
	return hex.EncodeToString(mac.Sum(nil)[:6])
}

func (d digester) unordered(list reflect.Value) string {
	return strings.Join(slices.Sorted(slices.Values(d.items(list))), ",")
}

func (d digester) items(list reflect.Value) (items []string) {
	for i := range list.Len() {
		items = append(items, d.text(list.Index(i)))
	}
	return items
}

// text writes a value in one way only, and an empty one as nothing.
func (d digester) text(v reflect.Value) string {
	var parts []string
	switch {
	case v.IsZero() || (v.Kind() == reflect.Slice && v.Len() == 0):
		return ""
	case v.Type() == reflect.TypeFor[Secret]() && len(d.key) == 0:
		return "set"
	case v.Kind() == reflect.String:
		return strconv.Quote(v.String())
	case v.Kind() == reflect.Pointer:
		parts = append(parts, d.text(v.Elem()))
	case v.Kind() == reflect.Slice:
		parts = d.items(v)
	case v.Kind() == reflect.Map:
		return d.mapText(v)
	case isTable(v.Type()):
		for _, f := range keysOf(v.Type()) {
			// An unset key is left out, so that a release that adds one agrees with the one before.
			if value := d.text(v.FieldByIndex(f.Index)); value != "" && !f.isPath && f.secret == "" {
				parts = append(parts, f.name+"="+value)
			}
		}
	default:
		return strconv.Quote(fmt.Sprint(v))
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func (d digester) mapText(v reflect.Value) string {
	if text, known := d.maps[v.Pointer()]; known || v.Len() == 0 {
		return text
	}
	var pairs []string
	for key, value := range v.Seq2() {
		pairs = append(pairs, d.text(key)+"="+d.text(value))
	}
	slices.Sort(pairs)
	text := "[" + strings.Join(pairs, ",") + "]"
	d.maps[v.Pointer()] = text
	return text
}
