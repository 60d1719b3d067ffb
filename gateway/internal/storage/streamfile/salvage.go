package streamfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// Salvage passes every message of a stream that can be read to visit, oldest first: also those past any damage,
// those that differ by one bit from what was written, and those that are deleted but still in a file.
// A record's data is valid only during the call.
func (s Stream) Salvage(visit func(Record) error) error {
	return s.eachBlock(func(b block) error {
		for span := range b.spans(b.content) {
			if !span.sound {
				span = b.corrected(span)
			}
			if !span.sound || span.Deleted {
				continue
			}
			if err := visit(span.Record); err != nil {
				return err
			}
		}
		return nil
	})
}

// CopySound writes a stream from one server's folder to another's, without the bytes that cannot be read. The server then
// takes their records for deleted ones. It returns what it had to leave out, in words. The copy is not synced.
func (s Stream) CopySound(fromRoot, toRoot string) (lost []string, err error) {
	to := Find(toRoot, s.Name())
	if err := os.MkdirAll(to.blocksDir(), 0o700); err != nil {
		return nil, err
	}
	var found contents
	subjects := make(map[string]bool)
	err = s.eachBlock(func(b block) error {
		var sound []byte
		for span := range b.spans(b.content) {
			if !span.sound {
				span = b.corrected(span)
			}
			if span.sound {
				found.add(span.Record)
				if !span.Deleted {
					subjects[string(span.Subject)] = true
				}
				sound = append(sound, span.raw...)
			} else {
				lost = append(lost, fmt.Sprintf("%d bytes after its record %d are unreadable", len(span.raw), found.last))
			}
		}
		return os.WriteFile(filepath.Join(to.blocksDir(), filepath.Base(b.path)), sound, 0o600)
	})
	if err != nil {
		return nil, err
	}
	end, err := ReadEndMark(fromRoot, s.Name())
	if err != nil && !damage.Is(err) {
		return nil, err
	}
	if end > found.last {
		lost = append(lost, fmt.Sprintf("its records %d to %d are gone", found.last+1, end))
	}
	return lost, s.copySettings(to, slices.Sorted(maps.Keys(subjects)))
}

// copySettings takes the settings without their checksum, if one bit makes them fit it or if they still parse. Otherwise the copy
// gets the least that lets the server take the stream up with all its subjects, and the stream's owner must then set the rest.
func (s Stream) copySettings(to Stream, subjects []string) error {
	text, err := readNeeded(s.settingsPath())
	sum, sumErr := readNeeded(s.settingsSumPath())
	if err := errors.Join(err, sumErr); err != nil && !damage.Is(err) {
		return err
	}
	fits := func() bool { return bytes.Equal(sum, s.settingsSum(text)) }
	if !fits() && !damage.CorrectBit(text, fits) && !json.Valid(text) {
		text, err = json.Marshal(server.FileStreamInfo{StreamConfig: server.StreamConfig{Name: s.Name(), Subjects: subjects, Storage: server.FileStorage}})
		if err != nil {
			return err
		}
	}
	return errors.Join(os.WriteFile(to.settingsPath(), text, 0o600), os.WriteFile(to.settingsSumPath(), to.settingsSum(text), 0o600))
}
