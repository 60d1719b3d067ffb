package smpp

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// fill gives each field of a body a value that it can hold on the wire.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(strings.ReplaceAll(rapid.StringN(0, 40, 255).Draw(t, "text"), "\x00", ""))
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		if v.Type() != reflect.TypeFor[BindMode]() { // that is part of the command
			v.SetUint(rapid.Uint64Max(1<<v.Type().Bits()-1).Draw(t, "number"))
		}
	case reflect.Slice:
		limit := 4
		if v.Type().Elem().Kind() == reflect.Uint8 {
			limit = maxShortMessage
		}
		for i := range rapid.IntRange(0, limit).Draw(t, "length") {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(t, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	}
}

func TestEveryFieldSurvivesARoundTrip(t *testing.T) {
	for _, c := range literals {
		rapid.Check(t, func(t *rapid.T) {
			want := PDU{Sequence: rapid.Uint32().Draw(t, "sequence"), Body: newBody(c.want.Command())}
			fill(t, reflect.ValueOf(want.Body).Elem())
			if multi, ok := want.Body.(*SubmitMulti); ok {
				multi.Message.Dest = Address{}
			}
			wire, err := want.AppendBinary(nil)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Decode(wire); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%+v comes back as %+v, %v", want.Body, got.Body, err)
			}
		})
	}
}
