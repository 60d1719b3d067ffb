package audit

import (
	"context"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

// The most bytes of a record's request, and of its change.
const (
	maxAction = 2048
	maxChange = 8192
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
	rt.complete(ctx, id, status, config.Summarize(differences))
}

// Describe completes an operator's record with what the request has done, in words.
func (rt *Routes) Describe(ctx context.Context, status int, change string) {
	if id, recorded := ctx.Value(recordKey{}).(timeline.ID); recorded {
		rt.complete(ctx, id, status, change)
	}
}

func (rt *Routes) complete(ctx context.Context, id timeline.ID, status int, change string) {
	change = cut(change, maxChange)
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
