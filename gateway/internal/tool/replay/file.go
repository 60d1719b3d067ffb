package replay

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

// maxFile is room for several of the largest exports.
const maxFile = 1 << 30

// A file is CSV with a header.
type file struct {
	text      []byte
	separator rune
	header    []string
}

func readFile(in io.Reader) (*file, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFile {
		return nil, errors.New("the file is over 1 GiB; replay fewer weeks, or leave out the columns other than accepted_at and to")
	}
	for _, separator := range ",;\t" {
		f := &file{text: text, separator: separator}
		f.header, err = f.reader().Read()
		if err == nil && f.column("accepted_at") >= 0 && f.column("to") >= 0 {
			return f, nil
		}
	}
	return nil, errors.New("the first line must name the columns accepted_at and to, with commas, semicolons or tabs between them")
}

func (f *file) reader() *csv.Reader {
	r := csv.NewReader(bytes.NewReader(f.text))
	r.Comma, r.FieldsPerRecord = f.separator, -1
	r.TrimLeadingSpace = f.separator != '\t'
	return r
}

// column returns -1 if there is none of that name.
func (f *file) column(name string) int {
	return slices.IndexFunc(f.header, func(typed string) bool { return strings.EqualFold(strings.TrimSpace(typed), name) })
}

// eachRow passes on the rows that are not empty, each with as many cells as the header. An error gets its row's line.
func (f *file) eachRow(visit func(row int, cells []string) error) error {
	r := f.reader()
	r.ReuseRecord = true
	for row := -1; ; row++ {
		cells, err := r.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case row < 0 || !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }):
			continue
		case strings.HasPrefix(cells[0], "INCOMPLETE: "):
			err = errors.New("the export was cut short here; export a shorter time, or remove this line")
		case len(cells) != len(f.header):
			err = fmt.Errorf("it has %d cells, and the first line has %d", len(cells), len(f.header))
		default:
			err = visit(row, cells)
		}
		if err != nil {
			line, _ := r.FieldPos(0)
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

// messages returns the rows to judge. The gateway's own export also has those of inbound messages, and of refused ones that had no number.
func (f *file) messages(country string) (all []message, err error) {
	at := f.column("accepted_at")
	to := f.column("to")
	account := f.column("account")
	direction := f.column("direction")
	state := f.column("state")
	reader := number.Reader{Home: plan.For(country)}
	var noRewrites *number.Handsets
	err = f.eachRow(func(row int, cells []string) (err error) {
		cell := func(column int) string {
			if column < 0 {
				return ""
			}
			return strings.TrimPrefix(strings.TrimSpace(cells[column]), "'") // which keeps a spreadsheet from reading a formula
		}
		_, isNumber := timeline.Dialable(cell(to))
		switch {
		case cell(direction) == "inbound", cell(direction) == "receipt", !isNumber && cell(state) == "refused":
			return nil
		case !isNumber:
			return fmt.Errorf("%.40q is not a number of up to 15 digits; if a spreadsheet has rounded it, export the column as text", cell(to))
		}
		m := message{row: row, account: cell(account), to: noRewrites.Destination("", country, reader.Recipient(timeline.Address{Addr: cell(to)}))}
		m.at, err = parseTime(cell(at))
		all = append(all, m)
		return err
	})
	return all, err
}

// parseTime reads RFC 3339, also with a space for its T, and as UTC if it has no zone; or seconds since 1970.
func parseTime(typed string) (timeline.Time, error) {
	iso := strings.Replace(strings.ToUpper(typed), " ", "T", 1)
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, iso); err == nil && t.Unix() > 0 {
			return timeline.At(t), nil
		}
	}
	if seconds, err := strconv.ParseFloat(typed, 64); err == nil && seconds >= 1e9 && seconds < 1e10 {
		return timeline.Time(seconds * 1000), nil
	}
	return 0, fmt.Errorf("%.40q is not a time; write it as 2027-01-05T09:00:00Z", typed)
}
