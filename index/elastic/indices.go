package elastic

import (
	"context"
	_ "embed" // for the template
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

//go:embed template.json
var template string

const dayLayout = "2006.01.02"

func (x *Index) nameFor(id timeline.ID) string {
	return x.prefix + "-" + id.Time().UTC().Format(dayLayout)
}

// pattern leaves out the indices of a gateway whose prefix begins with ours, such as "smsgw-test" or "smsgw-2".
func (x *Index) pattern() string { return x.prefix + "-2*.*.*,-" + x.prefix + "-2*-*" }

// Install puts the index template in place. It must succeed before the first [Index.Put].
func (x *Index) Install(ctx context.Context) error {
	// Templates whose patterns overlap must differ in priority, and the longer prefix is the closer match.
	body := strings.NewReplacer("PREFIX", x.prefix, "PRIORITY", strconv.Itoa(200+len(x.prefix))).Replace(template)
	_, err := call[struct{}](ctx, x, http.MethodPut, "/_index_template/"+x.prefix, []byte(body))
	return err
}

// Expire deletes the indices of the days that ended before cutoff.
func (x *Index) Expire(ctx context.Context, cutoff time.Time) error {
	indices, err := call[[]struct{ Index string }](ctx, x, http.MethodGet, "/_cat/indices/"+x.pattern()+"?format=json&h=index", nil)
	if err != nil {
		return err
	}
	for _, found := range indices {
		day, err := time.Parse(dayLayout, strings.TrimPrefix(found.Index, x.prefix+"-"))
		if err != nil || day.AddDate(0, 0, 1).After(cutoff) {
			continue
		}
		if _, err := call[struct{}](ctx, x, http.MethodDelete, "/"+found.Index, nil); err != nil && !isNotFound(err) {
			return err
		}
	}
	return nil
}
