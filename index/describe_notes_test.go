package index_test

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

func TestTimelineNotesFieldsThatACarrierMayRefuse(t *testing.T) {
	const mayRefuse = ", which a carrier may refuse or cut short"
	for _, c := range []struct{ serviceType, sender, want string }{
		{serviceType: "CMT12", sender: "Café Müller"},
		{sender: "+447700900123456"},
		{serviceType: "CMT123", sender: "Shop", want: "its service_type is longer than 5 characters" + mayRefuse},
		{sender: "Twelve chars", want: "its sender name is longer than 11 characters" + mayRefuse},
	} {
		accepted := timeline.Event{Kind: timeline.KindAccepted, Envelope: &timeline.Envelope{ServiceType: c.serviceType, From: timeline.Address{Addr: c.sender}}}
		shown, err := index.Describe(id(1), accepted.Append(nil, id(1)), func([]timeline.Content) (string, []byte) { return "", nil })
		if err != nil {
			t.Fatal(err)
		}
		if got := shown.Timeline[0].Reason; got != c.want {
			t.Errorf("%q from %q is noted as %q, want %q", c.serviceType, c.sender, got, c.want)
		}
	}
}
