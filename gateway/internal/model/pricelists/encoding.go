package pricelists

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// encode writes a line for each entry, and compresses them. A line has the destination, the price
// in millionths or nothing if it is withdrawn, the time, and the countries, with commas between them.
func encode(entries []price.Entry) ([]byte, error) {
	var text []byte
	for _, e := range entries {
		text = append(append(text, e.Destination...), ',')
		if !e.Withdrawn {
			text = strconv.AppendInt(text, int64(e.Price), 10)
		}
		text = strconv.AppendInt(append(text, ','), e.From, 10)
		text = append(append(append(text, ','), e.Countries...), '\n')
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(text)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func decode(packed []byte) ([]price.Entry, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	entries := make([]price.Entry, 0, bytes.Count(text, []byte("\n")))
	for line := range strings.Lines(string(text)) {
		e, err := decodeEntry(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return nil, fmt.Errorf("its entry %d: %w", len(entries)+1, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// decodeEntry ignores further fields, so that a later version may add some.
func decodeEntry(line string) (e price.Entry, err error) {
	fields := strings.Split(line, ",")
	if len(fields) < 4 {
		return e, io.ErrUnexpectedEOF
	}
	e = price.Entry{Destination: price.Destination(fields[0]), Withdrawn: fields[1] == "", Countries: fields[3]}
	if e.From, err = strconv.ParseInt(fields[2], 10, 64); err != nil || e.Withdrawn {
		return e, err
	}
	millionths, err := strconv.ParseInt(fields[1], 10, 64)
	e.Price = price.Amount(millionths)
	return e, err
}
