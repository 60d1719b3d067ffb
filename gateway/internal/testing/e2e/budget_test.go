package e2e

import (
	"io/fs"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// noise returns a binary message that does not compress and asks for no receipt.
func noise(seed, size int) *smpp.SubmitSM {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(data) // it cannot fail
	return &smpp.SubmitSM{Dest: smpp.Address{Addr: handset}, DataCoding: 4, TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: data}}}
}

// closeBulk has the carrier reject n messages, which closes them, and waits out any lack of room.
func closeBulk(r *rig.Rig, n, size int) (ids []string) {
	r.Carrier.Handle(func(s *rig.Submit) { s.Refuse(smpp.StatusInvalidDest) })
	defer r.Carrier.Handle(nil)
	app := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter})
	for i := range n {
		rig.Eventually(r.T, "a submit to be taken", func() bool {
			result := app.Call(r.T.Context(), noise(i, size))
			if response, ok := result.Body.(*smpp.SubmitSMResp); ok && result.Err == nil {
				ids = append(ids, response.MessageID)
			}
			return result.Err == nil
		})
	}
	r.Await(ids[n-1], "rejected")
	return ids
}

func storeSize(r *rig.Rig) (size int64) {
	_ = filepath.WalkDir(filepath.Join(r.DataDir, "store"), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil { // a file may go meanwhile
			size += info.Size()
		}
		return nil
	})
	return size
}

func TestBudgetTakesTheOldestClosedMessagesAndNoOpenOne(t *testing.T) {
	t.Parallel()
	const carrier = `long_messages = "payload"`
	r := rig.Start(t, rig.Setup{Carrier: carrier})
	app := r.BindAs(smpp.Bind{SystemID: rig.Other, Mode: smpp.Transmitter})
	sent := app.Submit(rig.SMS(handset, "awaits its receipt"))
	r.Carrier.Take()
	owed := app.Submit(rig.SMS(handset, "its receipt awaits the application"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	closed := closeBulk(r, 200, 20_000)
	r.Stop()
	r.Start()
	r.Configure(rig.Setup{Carrier: carrier, Rest: "[storage]\nmax_size = \"2MiB\""})
	printed(r, "reload")

	rig.Eventually(t, "a warning", func() bool { return strings.Contains(r.Log(), `level=WARN msg="the store outgrew its disk budget`) })
	rig.Eventually(t, "the files to shrink", func() bool { return storeSize(r) <= 2<<20 })
	r.Await(sent, "sent")
	r.Await(owed, "delivered")
	kept := 0
	for _, id := range closed {
		if r.Do(rig.Operator, http.MethodGet, "/v1/messages/"+id, "").Status == http.StatusOK {
			kept++
		} else if kept > 0 {
			t.Fatalf("%s is gone, though an older message is kept", id)
		}
	}
	if kept < 80 {
		t.Errorf("%d messages of 20 kB are kept in 2 MiB", kept)
	}
}

func TestOpenMessagesOverTheBudgetAreKeptWithAWarning(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: "[storage]\nmax_size = \"1MiB\""})
	r.Carrier.SetDown(true)
	r.AwaitLinks("a", 0)
	r.Bind().Flood(100, func(i int) *smpp.SubmitSM { return noise(i, 20_000) })
	r.Stop()
	r.Start()
	rig.Eventually(t, "a warning", func() bool { return strings.Contains(r.Log(), "open messages alone outgrow the disk budget") })
	r.AwaitFound("state=queued&limit=1000", 100)
}
