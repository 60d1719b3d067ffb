package index_test

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// FuzzDescribe holds that every log which folds can also be shown, with and without its text, and found.
func FuzzDescribe(f *testing.F) {
	for _, r := range records() {
		f.Add(r.log(1))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		m := &timeline.Message{ID: id(1)}
		if m.Fold(log) != nil || len(log) == 0 {
			return
		}
		shown, err := index.Describe(m.ID, log, func([]timeline.Content) (string, []byte) { return "", nil })
		if err != nil || len(shown.Timeline) != m.Events || shown.State != m.State.String() {
			t.Fatalf("%+v is shown as %+v (%v)", m, shown, err)
		}
		shown.DropText()
		local.Keys(m, nil, func([]byte) {})

		redacted, err := timeline.AppendRedacted(nil, m.ID, log)
		again := &timeline.Message{ID: m.ID}
		if err != nil || again.Fold(redacted) != nil || again.State != m.State {
			t.Fatalf("%+v without its text is %+v (%v)", m, again, err)
		}
	})
}
