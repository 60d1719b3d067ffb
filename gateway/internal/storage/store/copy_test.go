package store

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A node that reads only an earlier format takes a copy unless its first four octets name a later one.
func TestCopyHasTheFormatOfItsStoreAndNotOfItsWriter(t *testing.T) {
	options := Options{Log: slog.New(slog.DiscardHandler), DiskFull: func() {}}
	s, err := Open(t.TempDir(), options)
	rig.Must(t, err)
	defer func() { rig.Must(t, s.Close()) }()
	for format := FirstFormat; format <= Format; format++ {
		if format > FirstFormat {
			batch := new(Batch)
			batch.SetFormatState(FormatState{Format: format})
			rig.Must(t, errors.Join(s.RequireFormat(format), s.Commit(batch)))
		}
		var sent bytes.Buffer
		rig.Must(t, s.CopyTo(&sent, t.TempDir()))
		rig.Equal(t, "the copy's first octets", sent.String()[:4], fmt.Sprintf("%04d", format))

		dir := t.TempDir()
		rig.Must(t, Receive(&sent, dir))
		received, err := Open(dir, options)
		rig.Must(t, err)
		state, stateErr := received.FormatState()
		required, fileErr := readFormatFile(dir)
		rig.Must(t, errors.Join(stateErr, fileErr, received.Close()))
		rig.Equal(t, "the format of the copy", state.Format, format)
		rig.Equal(t, "the format that its folder requires", required, format)
	}
}

func TestCopyOfALaterFormatIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	dir := t.TempDir()
	rig.Contains(t, fmt.Sprint(Receive(strings.NewReader(fmt.Sprintf("%04d", Format+1)), dir)), "upgrade this node")
	written, err := os.ReadDir(dir)
	rig.Must(t, err)
	rig.Equal(t, "the files", len(written), 0)
}
