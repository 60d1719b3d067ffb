package conceal

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

const supplier = "zephyr"

func asJSON[T any](t *testing.T, v T) string {
	t.Helper()
	encoded, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// naming returns a value in which each text but the spared ones names the supplier, whatever fields its type has gained.
func naming[T any](spared string) (v T) {
	value := reflect.ValueOf(&v).Elem()
	for i := range value.NumField() {
		if f := value.Field(i); f.Kind() == reflect.String && f.CanSet() && !lists(spared, value.Type().Field(i).Name) {
			f.SetString(supplier)
		}
	}
	return v
}

func TestNoEventOfAnyKindNamesTheSupplier(t *testing.T) {
	m := naming[index.Message]("ID Account From To Text Data Code Group ReplyTo Node Reference ReplyCode EscalatedFrom Price")
	m.Direction, m.State, m.Owner = "outbound", "rejected", "none"
	m.CarrierIDs = []string{supplier}
	m.Parts = []index.Part{naming[index.Part]("ID State")}
	for kind := range timeline.Kinds {
		e := naming[index.Event]("Account State Code Message Price Refund")
		e.Event = kind.String()
		if lists(ownEvents, e.Event) {
			e.Reason = "the endpoint answered 500"
		}
		if kind == timeline.KindAnswered {
			e.To = "447700900123"
		}
		m.Timeline = append(m.Timeline, e)
	}
	shown := asJSON(t, Message(m))
	if strings.Contains(shown, supplier) || strings.Contains(shown, `"event":"assigned"`) {
		t.Errorf("the supplier shows in %s", shown)
	}
	for _, kept := range []string{`"event":"sent"`, `"event":"receipt"`, "the endpoint answered 500", "447700900123"} {
		if !strings.Contains(shown, kept) {
			t.Errorf("%s is missing from %s", kept, shown)
		}
	}
}

func TestSentencesAreWrittenAnewWithoutNames(t *testing.T) {
	at := time.Unix(0, 0)
	m := index.Message{Direction: "outbound", State: "delivered", Owner: "none", Carrier: "b", AcceptedAt: at, Timeline: []index.Event{
		{At: at, Event: "assigned", Carrier: "a"}, {At: at, Event: "failed", Carrier: "a", Status: 0x45, Rerouted: true},
		{At: at, Event: "assigned", Carrier: "b"}, {At: at.Add(time.Second), Event: "receipt", Carrier: "b", State: "delivered"},
	}}
	story.Tell(&m, time.UTC)
	if got, want := Message(m).Summary, "The carrier reported that it reached the handset, 1.0 s after it was accepted."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyCodesThatAnyCarrierMayGiveAreKept(t *testing.T) {
	for code, want := range map[string]string{"034": "034", "0034": "0034", "999": "999", "1035": "", "30003": "", "EC_ABSENT": "", "-1": "", "": ""} {
		if got := ErrorCode(code); got != want {
			t.Errorf("%q gives %q, want %q", code, got, want)
		}
	}
}

func TestFiltersThatWouldTellACarrierAreRefused(t *testing.T) {
	for _, c := range []struct{ operation, query, want string }{
		{"search-messages", "to=44&state=sent&error=034&carrier=", ""},
		{"search-messages", "carrier=a", "carrier"},
		{"export-messages", "carrier_id=7f", "carrier_id"},
		{"cancel-messages", "error=30003", "error"},
		{"get-usage", "by=day,country", ""},
		{"get-usage", "by=day&by=country,carrier", "by"},
		{"get-traffic", "added_later=1", "added_later"},
	} {
		query, err := url.ParseQuery(c.query)
		if got := RefusedParameter(c.operation, query); err != nil || got != c.want {
			t.Errorf("%s?%s: %q is refused (%v), want %q", c.operation, c.query, got, err, c.want)
		}
	}
}

func TestAnswerKeepsWhatIsListedAndEmptiesTheRest(t *testing.T) {
	point := traffic.Point{At: time.Unix(60, 0), Sent: 2, DeliveryRate: new(0.5)}
	chart := traffic.Chart{StepSeconds: 60, Lines: []traffic.Line{{Name: "GB", Points: []traffic.Point{point}}}}
	if got := Answer[any](chart); !reflect.DeepEqual(got, chart) {
		t.Errorf("got %+v, want %+v", got, chart)
	}
	type addedLater struct {
		Name  string            `json:"name"`
		Costs map[string]string `json:"costs"`
	}
	if got := asJSON(t, Answer([]*addedLater{{Name: supplier, Costs: map[string]string{supplier: "1"}}})); got != `[{"name":"","costs":null}]` {
		t.Errorf("a type that is not listed gives %s", got)
	}
}

func TestRecordLeavesNothingOfTheSupplierForACallback(t *testing.T) {
	wire, err := smpp.TLVs{{Tag: 0x1403, Value: []byte(supplier)}, {Tag: smpp.TagUserMessageReference, Value: []byte{0, 7}}}.AppendBinary(nil)
	if err != nil {
		t.Fatal(err)
	}
	origin := naming[timeline.Event]("Refusal")
	origin.Kind, origin.Raw, origin.RawTLVs = timeline.KindReceived, []byte(supplier), wire
	attempt := naming[timeline.Attempt]("")
	attempt.Parts = []timeline.Part{naming[timeline.Part]("")}
	m := naming[timeline.Message]("Refusal")
	m.Envelope = naming[timeline.Envelope]("Account ClientReference")
	m.Direction, m.TLVs, m.Origin, m.Attempts = timeline.Inbound, wire, &origin, []timeline.Attempt{attempt}

	shown := Record(&m)
	all := fmt.Sprintf("%+v %+v %s %s %s", *shown, *shown.Origin, shown.TLVs, shown.Origin.Raw, shown.Origin.RawTLVs)
	if strings.Contains(all, supplier) {
		t.Errorf("the supplier shows in %s", all)
	}
	if _, kept := smpp.DecodeTLVs(shown.TLVs).Get(smpp.TagUserMessageReference); !kept {
		t.Error("the handset's own reference is gone")
	}
}
