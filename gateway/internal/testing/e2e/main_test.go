package e2e

import (
	"slices"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestMain(m *testing.M) { rig.Main(m) }

const handset = "447700900123"

func TestSubmitIsForwardedReceiptedAndSearchable(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, "Your code is 481516."))
	got := r.Carrier.Take()
	if got.Dest.Addr != handset || got.Text() != "Your code is 481516." {
		t.Fatalf("the carrier got %q for %s", got.Text(), got.Dest.Addr)
	}
	got.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)

	m := r.Await(id, "delivered", "notified")
	if want := []string{"accepted", "assigned", "dispatched", "sent", "receipt", "notified"}; !slices.Equal(rig.Events(m), want) || m.Owner != "none" {
		t.Errorf("timeline %v and owner %s, want %v and none", rig.Events(m), m.Owner, want)
	}
	if found := r.Search("carrier_id=" + got.ID); len(found) != 1 || found[0].ID != id {
		t.Errorf("a search by the carrier's id finds %+v", found)
	}
}
