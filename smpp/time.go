package smpp

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseTime reads an absolute or relative time (§7.1.1). A relative one counts
// from now. The empty string gives the zero time. The twelve digits of SMPP 3.3
// are read as UTC.
func ParseTime(s string, now time.Time) (time.Time, error) {
	if s == "" {
		return time.Time{}, nil
	}
	full := s
	if len(s) == 12 {
		full += "000+"
	}
	if len(full) != 16 || strings.Trim(full[:15], "0123456789") != "" {
		return time.Time{}, fmt.Errorf("smpp: time %q is not of the form YYMMDDhhmmsstnnp", s)
	}
	pair := func(i int) int { n, _ := strconv.Atoi(full[i : i+2]); return n }
	if full[15] == 'R' {
		clock := time.Duration(pair(6)*3600+pair(8)*60+pair(10)) * time.Second
		return now.UTC().AddDate(pair(0), pair(2), pair(4)).Add(clock), nil
	}
	t, err := time.Parse("20060102150405", "20"+full[:12])
	if err != nil || pair(13) > 56 || (full[15] != '+' && full[15] != '-') {
		return time.Time{}, fmt.Errorf("smpp: time %q is not a valid date and offset", s)
	}
	offset := time.Duration(pair(13)) * 15 * time.Minute
	if full[15] == '-' {
		offset = -offset
	}
	return t.Add(time.Duration(full[12]-'0')*100*time.Millisecond - offset), nil
}

// AbsoluteTime writes t in UTC, the one form that every SMSC reads.
func AbsoluteTime(t time.Time) string { return t.UTC().Format("060102150405") + "000+" }

// RelativeTime writes d, rounded up to a second. Months have no fixed length, so
// it uses none and is capped at 99 days.
func RelativeTime(d time.Duration) string {
	s := int((min(max(d, 0), 99*24*time.Hour) + time.Second - 1) / time.Second)
	return fmt.Sprintf("0000%02d%02d%02d%02d000R", s/86400, s/3600%24, s/60%60, s%60)
}
