package pricelists_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

var errCut = errors.New("the power is cut")

// A log applies edits until it has taken a number of them.
type log struct {
	t     *testing.T
	d     *shared.Documents
	edits int
}

func (l *log) edit(decide func(*shared.Documents) ([]shared.Document, error)) error {
	changes, err := decide(l.d)
	if err != nil {
		return err
	}
	size := 0
	for _, c := range changes {
		size += len(c.Path()) + len(c.Body)
	}
	if size > 400<<10 {
		l.t.Errorf("an edit has %d bytes", size)
	}
	if l.edits--; l.edits < 0 {
		return errCut
	}
	l.d = l.d.With(changes...)
	return nil
}

func TestLargeListIsReplacedWholeOrNotAtAll(t *testing.T) {
	small := []price.Entry{{Destination: "234-10", Countries: "GB JE", Price: 40_000}, {Destination: "234-10", From: 99, Withdrawn: true}}
	var large []price.Entry
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 30_000 {
		large = append(large, price.Entry{Destination: price.Destination(fmt.Sprint("+49", 100_000+i)), Price: price.Amount(random.Int64N(1e11))})
	}
	l, now := &log{t: t, d: new(shared.Documents), edits: 2}, time.Unix(1_800_000_000, 0)
	expect := func(want []price.Entry, documents int) {
		t.Helper()
		if got := pricelists.Set(nil).With(l.d)["retail"]; got.Fault != nil || !slices.Equal(got.List.Entries(), want) {
			t.Fatalf("it has %d entries and the fault %v, want %d", len(got.List.Entries()), got.Fault, len(want))
		}
		if n := len(slices.Collect(l.d.All())); n != documents {
			t.Fatalf("there are %d documents, want %d", n, documents)
		}
	}
	first, err := pricelists.Replacement{Name: "retail", Entries: small, At: now}.Store(l.edit)
	if err != nil {
		t.Fatal(err)
	}
	next := pricelists.Replacement{Name: "retail", Entries: large, Replaces: first, At: now}
	if _, err := next.Store(l.edit); !errors.Is(err, errCut) {
		t.Fatalf("it was not cut short: %v", err)
	}
	expect(small, 3)

	l.edits = 100
	next.At = now.Add(2 * time.Hour)
	if _, err := next.Store(l.edit); err != nil {
		t.Fatal(err)
	}
	expect(large, 3) // the head and two pieces, without the one that was abandoned
	if _, err := next.Store(l.edit); !errors.Is(err, pricelists.ErrOvertaken) {
		t.Errorf("a change from an old version gave %v", err)
	}
	if left := slices.Collect(l.d.With(pricelists.Remove(l.d, "retail", now)...).All()); len(left) > 0 {
		t.Errorf("%d documents are left", len(left))
	}
}
