package timeline_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// These bytes are on users' disks. If this test must change, so must the data folder's format.
func TestEventsKeepTheirBytes(t *testing.T) {
	at := someID.Time()
	for _, c := range []struct {
		event timeline.Event
		bytes string
	}{
		{timeline.Event{Kind: timeline.KindDispatched, At: at + 1, Attempt: 1, Part: 2}, "0809 1003 1801 2002"},
		{timeline.Event{Kind: timeline.KindSent, At: at, Due: at + 100, CarrierID: "7f", Reroute: true}, "080a 1001 30c901 42023766 880101"},
		{timeline.Event{Kind: timeline.KindReceipt, At: at - 1, State: timeline.Undeliverable, Error: "1", Raw: []byte("x")}, "080f 1002 2809 4a0131 520178"},
		{timeline.Event{Kind: timeline.KindAccepted, At: at, Envelope: &timeline.Envelope{
			Account: "a", From: timeline.Address{Addr: "1"}, To: timeline.Address{TON: 1, Addr: "2"},
			Content: timeline.Content{Data: []byte("hi")}, Wishes: timeline.WantFailure, Expires: at + 2,
		}}, "0801 1001 f80301 620161 6a0131 720132 7a026869 900401 c00402 f00405"},
	} {
		want, _ := hex.DecodeString(strings.ReplaceAll(c.bytes, " ", ""))
		if got := c.event.Append(nil, someID); !bytes.Equal(got, want) {
			t.Errorf("%v is written as %x, want %s", c.event.Kind, got, c.bytes)
		}
		if got, err := decode(want); err != nil || !reflect.DeepEqual(got, []timeline.Event{c.event}) {
			t.Errorf("%s is read as %+v (%v), want %+v", c.bytes, got, err, c.event)
		}
	}
}

func decode(log []byte) (events []timeline.Event, err error) {
	for e, err := range timeline.Events(someID, log) {
		if err != nil {
			return nil, err
		}
		events = append(events, *e)
	}
	return events, nil
}

// fill gives every field a value of its own.
func fill(v reflect.Value, serial *int) {
	*serial++
	switch {
	case v.CanInt():
		v.SetInt(int64(*serial))
	case v.CanUint():
		v.SetUint(uint64(*serial))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(strconv.Itoa(*serial))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), serial)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), serial)
		fill(v.Index(1), serial)
	default:
		for i := range v.NumField() {
			fill(v.Field(i), serial)
		}
	}
}

func TestNoFieldIsLeftOutOfTheLog(t *testing.T) {
	var e timeline.Event
	fill(reflect.ValueOf(&e).Elem(), new(int))
	if got, err := decode(e.Append(e.Append(nil, someID), someID)); err != nil || !reflect.DeepEqual(got, []timeline.Event{e, e}) {
		t.Errorf("wrote %+v twice, with %+v; read %+v (%v)", e, e.Envelope, got, err)
	}
}

func TestUnknownFieldIsSkippedButUnknownKindIsNot(t *testing.T) {
	for log, want := range map[string]error{
		"\x08\x09\xf8\x7f\x01": nil, "\x08\x09\xfa\x7f\x01x": nil,
		"\x08\x7f": timeline.ErrCorrupt, "\x10\x01": timeline.ErrCorrupt, "\x08\x09\x42\x05ab": timeline.ErrCorrupt,
	} {
		if _, err := decode([]byte(log)); !errors.Is(err, want) {
			t.Errorf("%x gives %v, want %v", log, err, want)
		}
	}
}

func FuzzFold(f *testing.F) {
	for _, total := range []byte{0, 2} {
		var log []byte
		envelope := &timeline.Envelope{Account: "app", Wishes: 0x3F, Total: total, Seq: total}
		for _, e := range []timeline.Event{
			{Kind: timeline.KindAccepted, Due: start, Envelope: envelope}, {Kind: timeline.KindAssigned, Plan: timeline.Plan{Parts: 2}},
			{Kind: timeline.KindDispatched, Part: 1}, {Kind: timeline.KindSent, Part: 1, CarrierID: "7"},
			{Kind: timeline.KindReceipt, Part: 1, State: timeline.Expired}, {Kind: timeline.KindAck, Part: 1, Envelope: envelope}, {Kind: timeline.KindNotified},
		} {
			e.At = start
			log = e.Append(log, someID)
		}
		f.Add(log)
	}
	f.Add((&timeline.Event{Kind: timeline.KindReceived, Due: start, Envelope: &timeline.Envelope{Total: 2, Seq: 1}}).Append(nil, someID))
	f.Add((&timeline.Event{Kind: timeline.KindParked, Envelope: new(timeline.Envelope)}).Append(nil, someID))
	f.Fuzz(func(t *testing.T, log []byte) {
		m := &timeline.Message{ID: someID}
		if err := m.Fold(log); err != nil {
			if !errors.Is(err, timeline.ErrCorrupt) && !errors.Is(err, timeline.ErrIllegal) {
				t.Fatal(err)
			}
			return
		}
		events, _ := decode(log)
		var rewritten []byte
		for _, e := range events {
			rewritten = e.Append(rewritten, someID)
		}
		again := &timeline.Message{ID: someID}
		if err := again.Fold(rewritten); err != nil || again.State != m.State || again.Owner() != m.Owner() || again.Events != m.Events {
			t.Fatalf("it folds to %+v, and once rewritten to %+v (%v)", m, again, err)
		}
		_, _, _ = m.Agenda(), m.Contents(), slices.Collect(m.CarrierIDs) // what the store asks of every message must not panic
	})
}
