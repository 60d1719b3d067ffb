package correlate

import (
	"cmp"
	"slices"
)

// A reading is one way to take a receipt's id.
type reading struct {
	form    Form
	id, key string
}

// expected is the form to try first. A pin speaks of the text: a TLV often
// repeats the response's id even where the text converts it.
func (x *Matcher) expected(inText bool) Form {
	if inText {
		return cmp.Or(x.Dialect.IDs, x.learned[1])
	}
	return cmp.Or(x.learned[0], x.Dialect.IDs)
}

func (x *Matcher) readings(id string, inText bool) (all []reading) {
	if id == "" {
		return nil
	}
	all = make([]reading, 0, 3)
	for _, form := range [...]Form{Same, HexToDecimal, DecimalToHex} {
		if pin := x.Dialect.IDs; pin != AnyForm && form != pin && (inText || form != Same) {
			continue
		}
		key := form.responseKey(id)
		if key != "" && !slices.ContainsFunc(all, func(r reading) bool { return r.key == key }) {
			all = append(all, reading{form, id, key})
		}
	}
	return all
}

// Keys returns every key under which the receipt's part might be found.
func (x *Matcher) Keys(r *Receipt) (keys []string) {
	for _, reading := range slices.Concat(x.readings(r.TLVID, false), x.readings(r.TextID, true)) {
		if !slices.Contains(keys, reading.key) {
			keys = append(keys, reading.key)
		}
	}
	return keys
}

// LikelyKeys returns those of [Matcher.Keys] that fit the form which the carrier's ids are known to have.
func (x *Matcher) LikelyKeys(r *Receipt) (keys []string) {
	for i, id := range [...]string{r.TLVID, r.TextID} {
		form := x.expected(i == 1)
		if id != "" && form == AnyForm {
			return x.Keys(r)
		}
		if key := form.responseKey(id); key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}
