//go:build integration

package index_test

import (
	"io"
	"net/http"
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
	response, err := http.Get(string(c) + path)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return strings.Join(strings.Fields(string(body)), " ")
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
	c.get(t, "/_refresh")
	return x
}

func TestOutsideOpenSearch(t *testing.T) {
	c := cluster(elastictest.Start(t))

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
