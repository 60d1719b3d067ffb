package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Difference is one key that a change has set, changed or removed. It has no secret.
type Difference struct {
	Key  string `json:"key"`
	From string `json:"from,omitempty" doc:"As in TOML. Absent if the key was not set."`
	To   string `json:"to,omitempty" doc:"The same as from if a secret has changed."`
}

func (d Difference) String() string {
	switch {
	case d.From == d.To:
		return d.Key + ": changed"
	case d.From == "":
		return d.Key + ": set to " + d.To
	case d.To == "":
		return d.Key + ": removed, was " + d.From
	default:
		return d.Key + ": " + d.From + " → " + d.To
	}
}

// shownOfValue is how many characters a summary has of a long value.
const shownOfValue = 200

// Summarize returns differences on one line. Of long values it has the stretch in which they begin to differ.
func Summarize(differences []Difference) string {
	texts := make([]string, len(differences))
	for i, d := range differences {
		from := []rune(d.From)
		to := []rune(d.To)
		same := 0
		for same < min(len(from), len(to)) && from[same] == to[same] {
			same++
		}
		start := 0
		if max(len(from), len(to)) > shownOfValue {
			start = max(same-shownOfValue/4, 0)
		}
		texts[i] = Difference{Key: d.Key, From: excerpt(from, start), To: excerpt(to, start)}.String()
	}
	return strings.Join(texts, "; ")
}

func excerpt(text []rune, start int) string {
	end := min(start+shownOfValue, len(text))
	shown := string(text[start:end])
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return shown
}

// Differences returns what changes from ks to next, in order of key. A list counts as one value.
func (ks Keys) Differences(kind Kind, next Keys) (differences []Difference) {
	maskedBefore, _ := ks.masked(kind)
	maskedAfter, _ := next.masked(kind)
	before := flatten(ks)
	after := flatten(next)
	from := flatten(maskedBefore)
	to := flatten(maskedAfter)
	all := maps.Clone(from)
	maps.Copy(all, to)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before[path] != after[path] {
			differences = append(differences, Difference{Key: path, From: from[path], To: to[path]})
		}
	}
	return differences
}

// flatten returns each value as TOML, by its dotted key.
func flatten(table map[string]any) map[string]string {
	flat := make(map[string]string)
	for name, value := range table {
		inner, _ := value.(map[string]any)
		if len(inner) == 0 {
			flat[name] = tomlValue(value)
		}
		for path, text := range flatten(inner) {
			flat[joinPath(name, path)] = text
		}
	}
	return flat
}

// Contains reports whether some value that is no secret has a text, which is in lower case.
func (ks Keys) Contains(kind Kind, text string) (found bool) {
	ks.eachLeaf(kind, func(l leaf) {
		value := l.text()
		if number, is := l.value.(json.Number); is {
			value = string(number)
		}
		found = found || (!l.isSecret && strings.Contains(strings.ToLower(value), text))
	})
	return found
}
