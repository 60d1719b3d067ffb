package elastic

import (
	"context"
	_ "embed" // for the template
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/smsgw/smsgw/correlate/timeline"
)

//go:embed template.json
var template string

const dayLayout = "2006.01.02"

// NameFor returns the name of the index that a message belongs in.
func (x *Index) NameFor(id timeline.ID) string {
	return x.prefix + "-" + id.Time().UTC().Format(dayLayout)
}

// pattern leaves out the indices of a gateway whose prefix begins with ours, such as "smsgw-test" or "smsgw-2".
func (x *Index) pattern() []string {
	return []string{x.prefix + "-2*.*.*", "-" + x.prefix + "-2*-*"}
}

// patternSince also leaves out the days before that of an id, by naming each earlier year, month, ten days and day.
// The wildcards let a name match nothing. A very long prefix would not fit the request's line so often, so it is left as it is.
func (x *Index) patternSince(low timeline.ID) []string {
	const maxPrefix = 64
	pattern := x.pattern()
	if low == 0 || len(x.prefix) > maxPrefix {
		return pattern
	}
	day := low.Time().UTC().Format(dayLayout)
	for i := len("20"); i < len(day); i++ {
		for digit := byte('0'); digit < day[i]; digit++ { // a dot sorts before the digits
			pattern = append(pattern, "-"+x.prefix+"-"+day[:i]+string(digit)+"*")
		}
	}
	return pattern
}

// Install puts the index template in place. It must succeed before the first [Index.Put].
func (x *Index) Install(ctx context.Context) error {
	err := x.install(ctx, `{"auto_expand_replicas": "0-1"}`)
	if refusal, ok := errors.AsType[*statusError](err); ok && refusal.blamesServerless() {
		return x.install(ctx, "{}") // Elastic Serverless chooses the replicas itself
	}
	return err
}

func (x *Index) install(ctx context.Context, settings string) error {
	// Templates whose patterns overlap must differ in priority, and the longer prefix is the closer match.
	priority := strconv.Itoa(200 + len(x.prefix))
	body := strings.NewReplacer("PREFIX", x.prefix, "PRIORITY", priority, "SETTINGS", settings).Replace(template)
	_, err := call[struct{}](ctx, x, esapi.IndicesPutIndexTemplateRequest{Name: x.prefix, Body: strings.NewReader(body)})
	return err
}

// A listed index is one line of the cluster's list.
type listed struct {
	Name   string `json:"index"`
	Status string `json:"status"` // open or close
}

func (x *Index) list(ctx context.Context) ([]listed, error) {
	return call[[]listed](ctx, x, esapi.CatIndicesRequest{
		Index: x.pattern(), ExpandWildcards: "open,closed", Format: "json", H: []string{"index", "status"},
	})
}

// Expire deletes the indices of the days that ended before cutoff. One that cannot be deleted does not save the others.
func (x *Index) Expire(ctx context.Context, cutoff time.Time) error {
	indices, err := x.list(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, found := range indices {
		day, err := time.Parse(dayLayout, strings.TrimPrefix(found.Name, x.prefix+"-"))
		if err != nil || day.AddDate(0, 0, 1).After(cutoff) {
			continue
		}
		_, err = call[struct{}](ctx, x, esapi.IndicesDeleteRequest{Index: []string{found.Name}})
		if err != nil && !hasStatus(err, http.StatusNotFound) {
			failures = append(failures, fmt.Errorf("%s: %w", found.Name, err))
		}
	}
	return errors.Join(failures...)
}
