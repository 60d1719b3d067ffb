package objects_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// withStoredAccounts has so many that were all made at run time.
func withStoredAccounts(b *testing.B, n int) *gateway {
	g := start(b, "")
	documents := make([]shared.Document, n)
	for i := range documents {
		body := fmt.Sprintf(`{"number": 1, "keys": {"password": "$2a$10$%053d", "numbers": ["1555%07[1]d"], "rate": 10}}`, i)
		documents[i] = shared.Document{Collection: "objects", Name: fmt.Sprint("account:a", i), Body: json.RawMessage(body)}
	}
	g.documents = g.documents.With(documents...)
	return g
}

func BenchmarkStartWithStoredAccounts(b *testing.B) {
	g := withStoredAccounts(b, 10_000)
	for b.Loop() {
		expect(b, len(g.set.With(g.set.File, g.documents).Config.Accounts), "10001")
	}
}

func BenchmarkChangeAmongStoredAccounts(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			g := withStoredAccounts(b, n)
			g.set = g.set.With(g.set.File, g.documents)
			for rate := 1; b.Loop(); rate++ {
				must(b, g.change(objects.Change{ID: id(account, "a1"), Patch: true}, fmt.Sprintf(`{"rate": %d.5}`, rate)))
				settings.New(g.set.Config)
			}
		})
	}
}
