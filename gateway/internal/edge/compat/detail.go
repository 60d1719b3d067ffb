package compat

import (
	"fmt"
	"net/url"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Detail is what a callback repeats of its request. It is stored in
// [timeline.Hook] as a query string, so fields may be added but not renamed.
type Detail struct {
	Name            string // of the account or service
	From            string // as typed
	Lead            string // the "+" or "00" that every recipient was typed with
	BInfo, MetaData string
	Method          string // for Jasmin
}

func (d *Detail) fields() map[string]*string {
	return map[string]*string{"n": &d.Name, "f": &d.From, "l": &d.Lead, "b": &d.BInfo, "d": &d.MetaData, "m": &d.Method}
}

func (d Detail) String() string {
	values := make(url.Values)
	for key, value := range d.fields() {
		if *value != "" {
			values.Set(key, *value)
		}
	}
	return values.Encode()
}

// ParseDetail reads what [Detail.String] wrote.
func ParseDetail(stored string) (d Detail) {
	values := make(fields).readQuery(stored)
	for key, value := range d.fields() {
		*value = values[key]
	}
	return d
}

// UUID writes a message's id in the form that these applications expect: as the
// last sixteen digits. serial tells apart several that are made from one id.
func UUID(id timeline.ID, serial int) string {
	digits := id.String()
	return fmt.Sprintf("%08x-0000-8000-%s-%s", serial, digits[:4], digits[4:])
}
