package correlate_test

import (
	"slices"
	"testing"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

const sender, handset, another = "15555550100", "447700900123", "447700900456"

type messages = []*timeline.Message

func deliver(esmClass byte, said string, tlvs ...smpp.TLV) *smpp.DeliverSM {
	return &smpp.DeliverSM{Source: smpp.Address{Addr: handset}, Dest: smpp.Address{Addr: sender}, ESMClass: esmClass, ShortMessage: []byte(said), TLVs: tlvs}
}

func newMatcher(d correlate.Dialect) *correlate.Matcher {
	return &correlate.Matcher{Carrier: "acme", Dialect: &d}
}

// sent returns a message whose parts the carrier took under these ids.
func sent(id timeline.ID, to string, carrierIDs ...string) *timeline.Message {
	m := &timeline.Message{ID: id, State: timeline.Sent, Attempts: []timeline.Attempt{{Carrier: "acme"}}}
	m.From.Addr, m.To.Addr = sender, to
	for _, carrierID := range carrierIDs {
		m.Attempts[0].Parts = append(m.Attempts[0].Parts, timeline.Part{Step: timeline.Taken, CarrierID: carrierID})
	}
	return m
}

func closed(m *timeline.Message) *timeline.Message {
	m.State = timeline.Delivered
	return m
}

// match also checks that Keys names each key that the matcher asks for, since only those are fetched.
func match(t *testing.T, x *correlate.Matcher, r *correlate.Receipt, all ...*timeline.Message) (correlate.Match, correlate.Miss) {
	t.Helper()
	return x.Match(r, func(key string) messages {
		if !slices.Contains(x.Keys(r), key) {
			t.Errorf("key %q is not among %q", key, x.Keys(r))
		}
		return all
	})
}

func TestMatcherPicksOneMessageOrSaysWhyNot(t *testing.T) {
	type receipt = correlate.Receipt
	about := func(id string) receipt { return receipt{TextID: id, From: handset, To: sender} }
	pinned := func(f correlate.Form) correlate.Dialect { return correlate.Dialect{IDs: f} }
	elsewhere, rewritten := sent(1, handset, "a1"), sent(1, "900123", "a1")
	elsewhere.Attempts[0].Carrier, rewritten.Attempts[0].To = "other", handset
	twoBases, twoHandsets := messages{sent(1, handset, "16"), sent(2, handset, "10")}, messages{sent(1, handset, "a1"), sent(2, another, "a1")}
	for _, c := range []struct {
		name    string
		dialect correlate.Dialect
		receipt receipt
		among   messages
		want    timeline.ID
		miss    correlate.Miss
	}{
		{name: "no id", among: twoBases, miss: correlate.NoID},
		{name: "unknown id", receipt: about("99"), among: twoBases, miss: correlate.UnknownID},
		{name: "another carrier's id", receipt: about("a1"), among: messages{elsewhere}, miss: correlate.UnknownID},
		{name: "23 digits", receipt: about("18446744073709551616000"), among: messages{sent(1, handset, "03E80000000000000000")}, want: 1},
		{name: "0x only in the response", receipt: about("ff"), among: messages{sent(1, handset, "0X00FF")}, want: 1},
		{name: "decimal for a response with 0x", receipt: about("255"), among: messages{sent(1, handset, "0xff")}, want: 1},
		{name: "hex with 0x", receipt: about("0x00FF"), among: messages{sent(1, handset, "000255")}, want: 1},
		{name: "TLV before text", receipt: receipt{TLVID: "a1", TextID: "b2"}, among: messages{sent(1, handset, "a1"), sent(2, handset, "b2")}, want: 1},
		{name: "text if the TLV fails", receipt: receipt{TLVID: "zz", TextID: "b2"}, among: messages{sent(2, handset, "b2")}, want: 2},

		{name: "two bases, one handset", receipt: about("16"), among: twoBases, miss: correlate.Ambiguous},
		{name: "two bases, two handsets", receipt: about("16"), among: messages{sent(1, another, "16"), sent(2, handset, "10")}, want: 2},
		{name: "two bases, one open", receipt: about("16"), among: messages{closed(sent(1, handset, "16")), sent(2, handset, "10")}, want: 2},
		{name: "pinned same", dialect: pinned(correlate.Same), receipt: about("16"), among: twoBases, want: 1},
		{name: "pinned hex", dialect: pinned(correlate.HexToDecimal), receipt: about("16"), among: twoBases, want: 2},
		{name: "pinned decimal", dialect: pinned(correlate.DecimalToHex), receipt: about("10"), among: twoBases, want: 1},
		{name: "a pin excludes the rest", dialect: pinned(correlate.DecimalToHex), receipt: about("16"), among: twoBases, miss: correlate.UnknownID},
		{name: "a pin spares the TLV", dialect: pinned(correlate.HexToDecimal), receipt: receipt{TLVID: "a1", From: handset}, among: twoHandsets, want: 1},

		{name: "reused, handset named", receipt: about("a1"), among: twoHandsets, want: 1},
		{name: "reused, no handset named", receipt: receipt{TextID: "a1"}, among: twoHandsets, miss: correlate.Ambiguous},
		{name: "reused, newest open", receipt: about("a1"), among: messages{sent(1, handset, "a1"), sent(2, handset, "a1"), closed(sent(3, handset, "a1"))}, want: 2},
		{name: "reused, all closed", receipt: about("a1"), among: messages{closed(sent(1, handset, "a1")), closed(sent(2, handset, "a1"))}, want: 2},
		{name: "ids that differ in case", receipt: about("aB"), among: messages{sent(1, handset, "aB"), sent(2, handset, "Ab")}, want: 1},

		{name: "another handset", receipt: about("a1"), among: twoHandsets[1:], miss: correlate.OtherHandset},
		{name: "any destination", dialect: correlate.Dialect{AnyDestination: true}, receipt: about("a1"), among: twoHandsets[1:], want: 2},
		{name: "national form", receipt: receipt{TextID: "a1", From: "07700900123"}, among: twoHandsets, want: 1},
		{name: "with 00", receipt: receipt{TextID: "a1", From: "00" + another}, among: twoHandsets, want: 2},
		{name: "addresses not swapped", receipt: receipt{TextID: "a1", From: sender, To: "+" + handset}, among: twoHandsets, want: 1},
		{name: "from a name", receipt: receipt{TextID: "a1", From: "SMSC", To: sender}, among: twoHandsets[:1], want: 1},
		{name: "rewritten by a route", receipt: about("a1"), among: messages{rewritten, twoHandsets[1]}, want: 1},
		{name: "typed by a stranger", dialect: correlate.Dialect{AnyDestination: true}, receipt: receipt{TextID: "a1", From: another, Unflagged: true}, among: twoHandsets[:1], miss: correlate.OtherHandset},
	} {
		backwards := slices.Clone(c.among)
		slices.Reverse(backwards)
		for _, among := range []messages{c.among, backwards} {
			if got, miss := match(t, newMatcher(c.dialect), &c.receipt, among...); miss != c.miss || (miss == "" && got.Message.ID != c.want) {
				t.Errorf("%s: got %+v and %q, want message %d and %q", c.name, got.Message, miss, c.want, c.miss)
			}
		}
	}
}

func TestFormIsLearnedOnlyFromAReceiptThatFitsOneWay(t *testing.T) {
	x, twoBases := newMatcher(correlate.Dialect{}), messages{sent(1, handset, "16"), sent(2, handset, "10")}
	learn := func(id string, among ...*timeline.Message) correlate.Match {
		found, _ := match(t, x, &correlate.Receipt{TextID: id, From: handset}, among...)
		x.Learn(found)
		return found
	}
	learn("7", sent(3, handset, "7")) // the same in every base
	if learn("16", closed(sent(1, handset, "16")), twoBases[1]); x.Form() != correlate.AnyForm {
		t.Fatalf("it learned %v from receipts that show nothing", x.Form())
	}
	if first := learn("255", sent(3, handset, "ff")); x.Form() != correlate.HexToDecimal || first.Certain || !first.Doubtful {
		t.Fatalf("it learned %v from %+v", x.Form(), first)
	}
	if got := learn("16", twoBases...); got.Message != twoBases[1] || !got.Certain || got.Doubtful {
		t.Errorf("after learning it finds %+v", got)
	}
	if _, miss := match(t, x, &correlate.Receipt{TextID: "16"}, twoBases[0]); miss == "" {
		t.Error("a short id in an unusual form matches with no handset to confirm it")
	}
	if learn("123456", sent(4, handset, "123456")); x.Form() != correlate.Same {
		t.Errorf("after the carrier changed its form it is still %v", x.Form())
	}
}

func TestPartsThatShareAnIDAreSettledInTurn(t *testing.T) {
	m, r := sent(1, handset, "b2", "a1", "a1"), &correlate.Receipt{TextID: "a1", From: handset}
	for _, want := range []int{1, 2} {
		got, _ := match(t, newMatcher(correlate.Dialect{}), r, m)
		if got.Part != want || got.Doubtful {
			t.Fatalf("got %+v, want part %d", got, want)
		}
		m.Attempts[0].Parts[want].Step = timeline.Settled
	}
	if got, miss := match(t, newMatcher(correlate.Dialect{}), r, m); miss != "" || !got.Doubtful || got.Certain {
		t.Errorf("a repeated receipt gives %+v and %q", got, miss)
	}
}

func TestLikelyKeysNarrowOnceTheFormIsKnown(t *testing.T) {
	x, r := newMatcher(correlate.Dialect{}), &correlate.Receipt{TextID: "16", From: handset, To: sender}
	if got := x.LikelyKeys(r); !slices.Equal(got, []string{"16", "10", "22"}) {
		t.Errorf("at first they are %q", got)
	}
	m, _ := match(t, x, r, sent(1, handset, "10"))
	x.Learn(m)
	if got := x.LikelyKeys(r); !slices.Equal(got, []string{"10"}) {
		t.Errorf("after a hexadecimal response they are %q", got)
	}
}
