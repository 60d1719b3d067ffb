package sheet

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A dateColumn reads when prices begin or end.
type dateColumn struct {
	*column
	clock *column // with the time of day, if that has its own
	table *table
	zone  *time.Location // for a time that names none
	order string         // "dmy", "mdy", or "" if the sheet does not show it
	known map[string]moment
}

// A moment is in Unix seconds, and zero if the cell gives none.
type moment struct {
	at       int64
	wholeDay bool
}

// newDateColumn returns nil for no column.
func newDateColumn(t *table, c *column, order string) (*dateColumn, error) {
	if c == nil {
		return nil, nil
	}
	d := &dateColumn{column: c, table: t, zone: time.UTC, order: order, known: make(map[string]moment)}
	if c.words.has("local est edt pst pdt cst ist bst msk eet sgt aest") {
		return nil, faultAt(t.header.line, "the column %q names a time zone that is not clear; write it as UTC+2", c.name)
	}
	if zone := patterns().zoneInName.FindString(strings.ToUpper(c.name)); zone != "" {
		d.zone = zoneOf(zone)
	}
	if order == "" {
		d.order = orderShown(t)
	}
	return d, nil
}

// newStartColumn returns the one that says when prices take effect, or nil.
func newStartColumn(t *table, order string) (*dateColumn, error) {
	columns := t.header.all(fromRole)
	var clock *column
	for _, c := range t.header.columns {
		if c.words.has("time uhrzeit") && c.words.only("time uhrzeit effective start valid from utc gmt") && (c.role != fromRole || len(columns) > 1) {
			clock = c
		}
	}
	columns = slices.DeleteFunc(columns, func(c *column) bool { return c == clock })
	if len(columns) > 1 {
		columns = slices.DeleteFunc(columns, func(c *column) bool { return c.words.are("date datum") || c.words.has(currentWords) })
	}
	if len(columns) > 1 {
		return nil, faultAt(t.header.line, "the columns %q and %q may both say when a price begins; remove one", columns[0].name, columns[1].name)
	}
	if len(columns) == 0 {
		return nil, nil
	}
	d, err := newDateColumn(t, columns[0], order)
	if err != nil {
		return nil, err
	}
	d.clock = clock
	return d, nil
}

type datePatterns struct{ numeric, ordinal, clock, zoneInName *regexp.Regexp }

var patterns = sync.OnceValue(func() datePatterns {
	const offset = `[+-]\d\d?(?::?\d\d)?`
	return datePatterns{
		numeric:    regexp.MustCompile(`^(\d{1,4})([-/.]) ?(\d\d?)[-/.] ?(\d{1,4})\.?$`),
		ordinal:    regexp.MustCompile(`(\d)(?:ST|ND|RD|TH)\b`),
		clock:      regexp.MustCompile(`[T, ]+(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)? ?\(?(Z|CES?T|(?:UTC|GMT)?(?:` + offset + `)?)\)?$`),
		zoneInName: regexp.MustCompile(`\b(?:(?:UTC|GMT) ?` + offset + `|CES?T\b)`),
	}
})

// zoneOf reads what [datePatterns] take for a zone.
func zoneOf(text string) *time.Location {
	switch text {
	case "CET":
		return time.FixedZone("", 3600)
	case "CEST":
		return time.FixedZone("", 2*3600)
	}
	digits := strings.ReplaceAll(strings.TrimLeft(text, "UTCGMZ +-"), ":", "")
	if len(digits) <= 2 {
		digits += "00"
	}
	hhmm := number(digits)
	seconds := hhmm/100*3600 + hhmm%100*60
	if strings.Contains(text, "-") {
		seconds = -seconds
	}
	return time.FixedZone("", seconds)
}

// number reads a few digits that a pattern has matched.
func number(digits string) (n int) {
	for _, r := range digits {
		n = n*10 + int(r-'0')
	}
	return n
}

// orderShown returns the order of day and month if some date can be read in one way only, and none in only the other.
func orderShown(t *table) string {
	dayFirst, monthFirst := false, false
	for _, c := range t.header.all(fromRole, untilRole) {
		for i := range t.body {
			text := t.body[i].at(c).text
			if len(text) > 4 && isDigits(text[:4]) {
				continue
			}
			if parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/. ", r) }); len(parts) >= 3 && isDigits(parts[0]) && isDigits(parts[1]) {
				dayFirst = dayFirst || number(parts[0]) > 12
				monthFirst = monthFirst || number(parts[1]) > 12
			}
		}
	}
	switch {
	case dayFirst == monthFirst:
		return ""
	case dayFirst:
		return "dmy"
	default:
		return "mdy"
	}
}

var errNoDate = errors.New("is not a date; write it as 2027-03-01, or 2027-03-01 12:00 in UTC")

// read gives the zero moment if d is nil.
func (d *dateColumn) read(r *row) (moment, error) {
	if d == nil {
		return moment{}, nil
	}
	c := withClock(r.at(d.column), r.at(d.clock))
	m, known := d.known[c.text]
	if known || meansAny(c.text) || wordsOf(c.text).are("now immediate immediately effectiveimmediately current open never unchanged nochange sofort") {
		return m, nil
	}
	at, wholeDay, err := d.parse(c)
	if err == nil && at.Year() < 1970 && at.Year() > 1901 {
		err = errNoDate
	}
	if err != nil {
		return m, fmt.Errorf("%.40q %w", c.text, err)
	}
	m = moment{at: max(0, at.Unix()), wholeDay: wholeDay} // 1900 is how some systems write "always"
	d.known[c.text] = m
	return m, nil
}

// withClock adds a time of day to a date. A workbook stores each as a number of days.
func withClock(date, clock cell) cell {
	if date.text == "" || clock.text == "" {
		return date
	}
	days, dateErr := strconv.ParseFloat(date.text, 64)
	fraction, clockErr := strconv.ParseFloat(clock.text, 64)
	if date.isNumber && dateErr == nil && clockErr == nil && fraction < 1 {
		return cell{text: strconv.FormatFloat(days+fraction, 'f', -1, 64), isNumber: true}
	}
	return cell{text: date.text + " " + clock.text}
}

func (d *dateColumn) parse(c cell) (at time.Time, wholeDay bool, err error) {
	if serial, err := strconv.ParseFloat(c.text, 64); c.isNumber && err == nil && serial > 20_000 && serial < 3_000_000 {
		return d.fromSerial(serial), serial == math.Trunc(serial), nil
	}
	if len(c.text) > maxAmountText {
		return at, false, errNoDate
	}
	text := strings.ToUpper(c.text)
	zone := d.zone
	sinceMidnight := time.Duration(0)
	clock := patterns().clock.FindStringSubmatch(text)
	if clock != nil {
		text = strings.TrimSuffix(text, clock[0])
		if sinceMidnight, err = timeOfDay(clock[1], clock[2]); err != nil {
			return at, false, errNoDate
		}
		if clock[3] != "" {
			zone = zoneOf(clock[3])
		}
	}
	day, err := d.parseDay(text, zone)
	return day.Add(sinceMidnight), clock == nil, err
}

// fromSerial reads a workbook's count of days (ECMA-376 Part 1, §18.17.4).
func (d *dateColumn) fromSerial(days float64) time.Time {
	start := time.Date(1899, time.December, 30, 0, 0, 0, 0, d.zone)
	if d.table.from1904 {
		start = time.Date(1904, time.January, 1, 0, 0, 0, 0, d.zone)
	}
	return time.Unix(start.Unix()+int64(math.Round(days*86400)), 0)
}

func timeOfDay(clock, half string) (time.Duration, error) {
	layout := "15:04"
	if half != "" {
		layout = "3:04"
	}
	if strings.Count(clock, ":") == 2 {
		layout += ":05"
	}
	if half != "" {
		layout += "PM"
	}
	t, err := time.Parse(layout, clock+half)
	return t.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), err
}

func (d *dateColumn) parseDay(text string, zone *time.Location) (time.Time, error) {
	layouts := []string{"20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2"}
	if parts := patterns().numeric.FindStringSubmatch(text); parts != nil {
		order, err := d.orderOf(parts[1], parts[2], parts[3], parts[4])
		if err != nil {
			return time.Time{}, err
		}
		layouts = []string{order + " 2006", order + " 06"}
		if len(parts[1]) == 4 {
			layouts = []string{"2006 1 2"}
		}
	}
	text = patterns().ordinal.ReplaceAllString(strings.Join(splitList(text, "-/., "), " "), "$1")
	for _, layout := range layouts {
		if day, err := time.ParseInLocation(layout, text, zone); err == nil {
			return day, nil
		}
	}
	return time.Time{}, errNoDate
}

// orderOf returns the layout of the day and the month in a date of three numbers.
func (d *dateColumn) orderOf(first, separator, second, third string) (string, error) {
	switch {
	case len(first) == 4:
		return "", nil
	case separator == "-" && len(third) != 4: // the year may as well be first
		return "", errNoDate
	case d.order == "mdy":
		return "1 2", nil
	case d.order == "dmy", separator == ".", number(first) == number(second):
		return "2 1", nil
	default:
		return "", errors.New(`may have the day or the month first; set date_order to "dmy" or "mdy"`)
	}
}
