package console

import (
	"html/template"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/smsgw/smsgw/gateway/internal/edge/console/form"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"span": story.Span,
		"tone": tone, "words": words, "capital": capital, "code": code, "shorten": shorten,
		"statusText": http.StatusText, "fields": strings.Fields, "join": strings.Join, "number": grouped[int64], "count": grouped[uint64],
		"percent": percent, "seconds": seconds, "limit": limit, "gist": gist,
		"whole": grouped[int], "segment": url.PathEscape, "within": strings.HasPrefix, "choice": choiceOfAccounts,
		"carrierChoice": choiceOfCarriers, "has": slices.Contains[[]string], "counted": counted[int], "periods": periods,
		"text": form.Text, "sum": func(a, b int) int { return a + b },
		"ordinal": func(i int) int { return i + 1 },
	}
}

// tone returns the class that colours a state. The state's name is always shown too.
func tone(state string) string {
	switch state {
	case "delivered", "matched", "answered", "taken", "accepted", "acknowledged", "ready", "bound", "up":
		return "good"
	case "undeliverable", "expired", "rejected", "deleted", "refused", "no_response", "declined", "failing", "down":
		return "bad"
	case "unknown", "unmatched", "parked", "missing", "partial_response", "opted_out", "slowed", "paused", "draining", "drained", "joining", "retiring":
		return "warn"
	case "scheduled", "queued", "sent", "received", "pending", "busy", "enroute":
		return "open"
	}
	return "plain"
}

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

func capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

// code returns an error code, unless it says that there was no error.
func code(s string) string {
	if strings.Trim(s, "0") == "" {
		return ""
	}
	return s
}

func shorten(s string) string {
	const most = 120
	if runes := []rune(s); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return s
}

// grouped writes a number with commas between its thousands.
func grouped[N int | int64 | uint64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

func percent(share float64) string {
	// Rounded down, so that 100% means all.
	return strconv.FormatFloat(math.Floor(share*1000+1e-9)/10, 'f', -1, 64) + "%"
}

func seconds(s float64) string { return story.Span(time.Duration(s * float64(time.Second))) }

func counted[N int | int64 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}
