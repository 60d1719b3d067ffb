//go:build integration

package index_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/elastic"
	"github.com/smsgw/smsgw/index/elastic/elastictest"
)

type cluster string

func (c cluster) get(t *testing.T, path string) string {
	t.Helper()
	return elastictest.Do(t, http.MethodGet, string(c)+path, "")
}

// filled returns an index that holds the records and can be searched.
func (c cluster) filled(t *testing.T, prefix string, all []record) *elastic.Index {
	x, err := elastic.New(elastic.Config{Addresses: []string{string(c)}, Prefix: prefix})
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	must(t, x.Install(t.Context()))
	var messages []index.Message
	for n, r := range all {
		messages = append(messages, r.describe(t, n))
	}
	if outcome := x.Put(t.Context(), messages); outcome.Cause != nil || outcome.Rejected != nil {
		t.Fatalf("Put gives %+v", outcome)
	}
	c.get(t, "/"+prefix+"-*/_refresh")
	return x
}

func TestOutsideOpenSearch(t *testing.T) {
	c := cluster(elastictest.Start(t))
	elastictest.Do(t, http.MethodPut, string(c)+"/_cluster/settings", `{"persistent": {"search.allow_expensive_queries": false}}`)

	t.Run("keeps the contract beside a gateway with a similar prefix", func(t *testing.T) {
		c.filled(t, "smsgw-2", records()[:1])
		contract(t, c.filled(t, "smsgw", records()))
	})

	t.Run("indices are dated, mapped and expired by whole days", func(t *testing.T) {
		c.filled(t, "old-2", records()[:1])
		x := c.filled(t, "old", records())
		if got := c.get(t, "/old-2027.01.06/_mapping/field/id"); !strings.Contains(got, `{"id":{"type":"keyword"}}`) {
			t.Errorf("the template did not apply: %s", got)
		}
		for _, step := range []struct {
			cutoff int
			left   string
		}{{4, "old-2-2027.01.05 old-2027.01.05 old-2027.01.06"}, {5, "old-2-2027.01.05 old-2027.01.06"}, {10, "old-2-2027.01.05"}} {
			must(t, x.Expire(t.Context(), at(step.cutoff)))
			if got := c.get(t, "/_cat/indices/old-*?h=index&s=index"); got != step.left {
				t.Errorf("a cutoff of %v leaves %s, want %s", at(step.cutoff), got, step.left)
			}
		}
		must(t, x.Expire(t.Context(), at(10)))
		if _, found, err := x.Get(t.Context(), id(0)); found || err != nil || len(pages(t, x, index.Query{})) > 0 {
			t.Errorf("with no index left, a message is found or there is an error: %v", err)
		}
	})

	t.Run("a search since a day leaves out the days before it, and no other", func(t *testing.T) {
		x := c.filled(t, "since", records())
		elastictest.Do(t, http.MethodPut, string(c)+"/since-2027.01.05/_block/read", "")
		if found := pages(t, x, index.Query{Since: at(5)}); len(found) != 3 {
			t.Errorf("%d messages are found, want 3", len(found))
		}
		if _, err := x.Search(t.Context(), index.Query{Since: at(4)}); err == nil {
			t.Error("the day that may not be read was left out")
		}
		elastictest.Do(t, http.MethodPut, string(c)+"/since-2027.01.05/_settings", `{"index.blocks.read": false}`)
		if found := pages(t, x, index.Query{Since: start.AddDate(0, 0, -6)}); len(found) != 8 {
			t.Errorf("%d messages are found since the year before, want 8", len(found))
		}
	})

	t.Run("erasure clears what it can and names the rest", func(t *testing.T) {
		x := c.filled(t, "erase", records())
		const first, second = "erase-2027.01.05", "erase-2027.01.06"
		keep := []timeline.ID{id(3)}
		for n := range timeline.ID(70_000) { // more than one clause takes
			keep = append(keep, n)
		}
		expect := func(number string, deleted int, uncleared ...string) {
			t.Helper()
			n, err := x.Erase(t.Context(), number, keep)
			var named []string
			if failure, ok := errors.AsType[*elastic.UnclearedError](err); ok {
				named = slices.Sorted(maps.Keys(failure.Causes))
			} else {
				must(t, err)
			}
			if n != deleted || !slices.Equal(named, uncleared) {
				t.Errorf("it deleted %d, with %v; want %d, and %q left", n, err, deleted, uncleared)
			}
		}
		elastictest.Do(t, http.MethodPut, string(c)+"/"+first+"/_block/write", "")
		expect("447700900999", 0)
		expect(handset, 3, first)
		elastictest.Do(t, http.MethodPut, string(c)+"/"+first+"/_settings", `{"index.blocks.write": false}`)
		elastictest.Do(t, http.MethodPost, string(c)+"/"+second+"/_close", "")
		expect(handset, 2, second)
		elastictest.Do(t, http.MethodPost, string(c)+"/"+second+"/_open", "")
		expect(handset, 0)
		if left := pages(t, x, index.Query{To: handset}); len(left) != 1 || left[0].ID != id(3).String() {
			t.Errorf("%+v is left, want the one that was kept", left)
		}
	})

	t.Run("an index that cannot be deleted does not save a closed one from expiry", func(t *testing.T) {
		x := c.filled(t, "stuck", records())
		elastictest.Do(t, http.MethodPut, string(c)+"/stuck-2027.01.05/_block/read_only", "")
		elastictest.Do(t, http.MethodPost, string(c)+"/stuck-2027.01.06/_close", "")
		err := x.Expire(t.Context(), at(10))
		if left := c.get(t, "/_cat/indices/stuck-*?h=index&expand_wildcards=all"); left != "stuck-2027.01.05" || !strings.Contains(fmt.Sprint(err), left) {
			t.Errorf("%s is left, with %v", left, err)
		}
		if _, err := x.Erase(t.Context(), handset, nil); !strings.Contains(fmt.Sprint(err), "could not be cleared: stuck-2027.01.05") {
			t.Errorf("erasing from a read-only index gives %v", err)
		}
	})

	t.Run("a deleted document comes back with its message's next event", func(t *testing.T) {
		whole := records()[0]
		x := c.filled(t, "back", []record{whole[:4]})
		_, err := x.Erase(t.Context(), handset, nil)
		must(t, err)
		if m, _, err := c.filled(t, "back", []record{whole}).Get(t.Context(), id(0)); err != nil || m.State != "delivered" {
			t.Errorf("it is %q, %v", m.State, err)
		}
	})

	t.Run("an older version never replaces a newer", func(t *testing.T) {
		whole := records()[0]
		for _, step := range []struct {
			put  record
			want string
		}{{whole[:1], "queued"}, {whole, "delivered"}, {whole, "delivered"}, {whole[:4], "delivered"}} {
			if m, _, err := c.filled(t, "versions", []record{step.put}).Get(t.Context(), id(0)); err != nil || m.State != step.want {
				t.Errorf("after %d events it is %q, %v", len(step.put), m.State, err)
			}
		}
	})

	t.Run("an immense id is not retried for ever", func(t *testing.T) {
		stray := record{{Kind: timeline.KindParked, Envelope: envelope("", sender, handset), CarrierID: strings.Repeat("9", 40_000)}}
		if outcome := c.filled(t, "versions", records()[:1]).Put(t.Context(), []index.Message{stray.describe(t, 1)}); outcome.Retry != nil {
			t.Errorf("it is to be retried, for %v", outcome.Cause)
		}
	})
}
