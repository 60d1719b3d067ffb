package backup

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Summary says what an archive holds.
type Summary struct {
	Taken    time.Time
	Messages int
	Unsent   int // of those, the ones that a carrier had not taken whole
	Owed     int // and those with a receipt or a text that the application had not acknowledged
}

// Verify reads an archive to its end, as a restore would.
func Verify(r io.Reader) (Summary, error) {
	a, err := open(r)
	if err != nil {
		return Summary{}, err
	}
	return a.messages(func(*timeline.Message, []byte) error { return nil }, func(usageRow) error { return nil })
}

type reader struct {
	header
	chunks *bufio.Reader
}

func open(r io.Reader) (*reader, error) {
	buffered := bufio.NewReader(r)
	line, err := buffered.ReadSlice('\n')
	number, isArchive := strings.CutPrefix(strings.TrimSuffix(string(line), "\n"), Magic)
	format, _ := strconv.Atoi(number) // zero is no format
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
		return nil, err
	case !isArchive || format < 1:
		return nil, errors.New("this is not a file that smsgw backup wrote")
	case format > store.Format:
		return nil, fmt.Errorf("the backup has format %d, and this smsgw reads up to %d; use the later version that wrote it", format, store.Format)
	}
	zipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, damaged(err)
	}
	a := &reader{header: header{Format: format}, chunks: bufio.NewReaderSize(zipped, 64<<10)}
	text, err := a.chunk()
	if err == nil {
		err = json.Unmarshal(text, &a.header)
	}
	if err != nil {
		return nil, damaged(err)
	}
	return a, nil
}

func (a *reader) chunk() ([]byte, error) {
	var length uint32
	if err := binary.Read(a.chunks, binary.BigEndian, &length); err != nil {
		return nil, err
	} else if length > maxChunk {
		return nil, errors.New("a record is impossibly long")
	}
	chunk := make([]byte, length)
	_, err := io.ReadFull(a.chunks, chunk)
	return chunk, err
}

// messages passes each message to visit, and each row of usage to visitUsage. They are sound only if it returns no error.
func (a *reader) messages(visit func(m *timeline.Message, log []byte) error, visitUsage func(usageRow) error) (Summary, error) {
	s := Summary{Taken: a.Taken}
	for last := timeline.ID(0); ; {
		chunk, err := a.chunk()
		if err != nil {
			return s, damaged(err)
		} else if len(chunk) == 0 {
			return s, a.end()
		} else if len(chunk) <= 8 {
			return s, damaged(errors.New("a record is impossibly short"))
		}
		m := &timeline.Message{ID: timeline.ID(binary.BigEndian.Uint64(chunk))}
		log := chunk[8:]
		if m.ID == 0 {
			var row usageRow
			if err := json.Unmarshal(log, &row); err != nil {
				return s, damaged(err)
			} else if err := visitUsage(row); err != nil {
				return s, err
			}
			continue
		}
		if m.ID <= last {
			return s, damaged(errors.New("a message is out of order"))
		} else if err := m.Fold(log); err != nil {
			return s, damaged(err)
		}
		last = m.ID
		if m.Direction.IsTraffic() {
			s.Messages++
		}
		if m.Backlogged() {
			s.Unsent++
		}
		if m.Entry(timeline.Notify).Due != 0 {
			s.Owed++
		}
		if err := visit(m, log); err != nil {
			return s, err
		}
	}
}

// end reads past the last chunk, which is what makes gzip compare its checksum.
func (a *reader) end() error {
	switch _, err := a.chunks.ReadByte(); {
	case errors.Is(err, io.EOF):
		return nil
	case err == nil:
		return damaged(errors.New("something follows its end"))
	default:
		return damaged(err)
	}
}

func damaged(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return errors.New("the backup is cut short")
	}
	return fmt.Errorf("the backup is damaged: %w", cause)
}
