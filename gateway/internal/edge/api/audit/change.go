package audit

import (
	"context"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

// The most bytes of a record's request, of its change, and of one value in that.
const (
	maxAction = 2048
	maxChange = 8192
	maxValue  = 512
)

// recordKey holds the id of the request's record.
type recordKey struct{}

// Ensure returns the id of the request's record. One that has none, such as an account's, is recorded now.
func (rt *Routes) Ensure(ctx context.Context, by, action string) (timeline.ID, error) {
	if id, recorded := ctx.Value(recordKey{}).(timeline.ID); recorded {
		return id, nil
	}
	return rt.record(by, action)
}

// Changed completes a record with what its request has changed. The change has been made, so a failure is only logged.
func (rt *Routes) Changed(ctx context.Context, id timeline.ID, status int, differences []config.Difference) {
	var texts []string
	for _, d := range differences {
		from, to := cut(d.From, maxValue), cut(d.To, maxValue)
		if from == to && d.From != d.To {
			from, to = cutStart(d.From, d.To), cutStart(d.To, d.From)
		}
		texts = append(texts, config.Difference{Key: d.Key, From: from, To: to}.String())
	}
	change := cut(strings.Join(texts, "; "), maxChange)
	if err := rt.Engine.AuditChange(ctx, id, status, change); err != nil {
		rt.Log.Warn("the audit may lack what a request has changed", "record", id, "change", change, "error", err)
	}
}

func cut(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit-len("…")] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// cutStart returns a long value from a little before where it first differs from another.
func cutStart(text, other string) string {
	same := 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	return cut("…"+text[max(same-maxValue/8, 0):], maxValue)
}
