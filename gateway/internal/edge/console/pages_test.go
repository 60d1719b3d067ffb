package console

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// searchWith returns an account's search page when the API has these results, and what the API was asked.
func searchWith(t *testing.T, query string, results find.Results) (html string, asked url.Values) {
	settings := &config.Config{Accounts: []config.Account{{Name: "app"}}}
	mux, verifier := http.NewServeMux(), auth.New(settings)
	mux.HandleFunc("GET /v1/messages", func(w http.ResponseWriter, r *http.Request) {
		asked = r.URL.Query()
		rig.Must(t, json.NewEncoder(w).Encode(results))
	})
	Mount(mux, verifier, slog.New(slog.DiscardHandler))
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/messages?"+query, nil)
	r.AddCookie(&http.Cookie{Name: plainCookie, Value: must(verifier.Begin(t.Context(), auth.User{Account: &settings.Accounts[0]}))})
	r.AddCookie(&http.Cookie{Name: "smsgw_zone", Value: "Asia/Tokyo"})
	mux.ServeHTTP(w, r)
	return w.Body.String(), asked
}

func TestSearchThatStoppedEarlyDoesNotSayThatNothingMatches(t *testing.T) {
	html, _ := searchWith(t, "q=pump", find.Results{StoppedEarly: true, Cursor: "0123"})
	rig.Contains(t, html, "stopped early", `href="/messages?cursor=0123&amp;q=pump"`)
	rig.Equal(t, "whether it says that nothing matches", strings.Contains(html, "No message matches"), false)
}

func TestLinkMeansTheSameTimeInAnotherBrowsersZone(t *testing.T) {
	for query, want := range map[string][2]string{
		"since=2027-01-05T09:14":                     {"2027-01-05T09:14:00+09:00", "2027-01-05T09:14"},
		"since=2027-01-05T09:14&tz=America/New_York": {"2027-01-05T09:14:00-05:00", "2027-01-05T09:14"},
		"since=2027-01-05T09:14:30Z":                 {"2027-01-05T09:14:30Z", "2027-01-05T18:14:30"},
	} {
		html, asked := searchWith(t, query, find.Results{})
		rig.Equal(t, "what "+query+" asks for", asked.Get("since"), want[0])
		rig.Contains(t, html, `name="since" value="`+want[1]+`"`)
	}
}

func TestChartDrawsNoLineThroughWhatIsUnknown(t *testing.T) {
	var line traffic.Line
	for i, rate := range []*float64{new(0.0), new(0.0), new(1.0), new(0.5), nil, new(0.25), nil, nil, nil, new(1.0), new(0.0)} {
		line.Points = append(line.Points, traffic.Point{At: time.Unix(int64(i)*60, 0), DeliveryRate: rate})
	}
	line.Points = append([]traffic.Point{{At: time.Unix(-60, 0)}}, line.Points...)
	counts := traffic.Chart{StepSeconds: 60, Since: time.Unix(30, 0), All: line, Lines: []traffic.Line{line}}
	rate := charts(counts, coloured(counts.Lines), time.UTC)[1]
	rig.Equal(t, "the times", rate.Times, []string{"00:00", "00:10"})
	rig.Equal(t, "the scale", rate.Scale, []string{"100%", "50%", "0"})
	rig.Equal(t, "the line", rate.Strokes, []stroke{{1, "M0.0 100.0L10.0 100.0L20.0 0.0L30.0 50.0M90.0 0.0", "M90.0 0.0L100.0 100.0", "M50.0 75.0h0"}})
}

func TestFiguresAreNotRoundedIntoFalsehoods(t *testing.T) {
	rig.Equal(t, "shares", []string{percent(0.99999), percent(1), percent(0.29), percent(0)}, []string{"99.9%", "100%", "29%", "0%"})
	rig.Equal(t, "counts", []string{grouped(999), grouped(1234567), grouped(-123456)}, []string{"999", "1,234,567", "-123,456"})
}
