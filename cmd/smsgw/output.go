package main

import (
	"encoding/json"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

func printJSON[T any](c *console, v T) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// table prints rows in aligned columns.
func (c *console) table(rows [][]string) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = plain(row[i])
		}
		_, _ = w.Write([]byte(strings.Join(row, "\t") + "\n")) // a Builder cannot fail
	}
	_ = w.Flush()
	for line := range strings.Lines(text.String()) {
		c.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

// plain escapes what a terminal would act on, since senders choose their own text.
func plain(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func shorten(s string, limit int) string {
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return s
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func (c *console) warnings(warnings []string) {
	for _, warning := range warnings {
		c.warnf("warning: %s\n", warning)
	}
}
