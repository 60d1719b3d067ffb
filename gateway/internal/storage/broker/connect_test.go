package broker

import (
	"log/slog"
	"strconv"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestConnectionHasRoomForTheLargestReadOfTheBucket(t *testing.T) {
	t.Parallel()
	b, err := Start(t.TempDir(), slog.New(slog.DiscardHandler))
	rig.Must(t, err)
	defer b.Close()
	js, err := b.Connect()
	rig.Must(t, err)
	table, err := correlate.OpenTable(t.Context(), js, time.Hour, correlate.MaxGet)
	rig.Must(t, err)
	var rows []correlate.Row
	var asked []*correlate.Row
	for i := range correlate.MaxGet {
		rows = append(rows, correlate.Row{Carrier: "a", Key: strconv.Itoa(i), Messages: []timeline.ID{timeline.ID(i + 1)}})
		asked = append(asked, &correlate.Row{Carrier: "a", Key: strconv.Itoa(i)})
	}
	rig.Must(t, table.Put(t.Context(), rows))
	rig.Must(t, table.Get(t.Context(), asked))
	for i, row := range asked {
		rig.Equal(t, "a row", *row, rows[i])
	}
}
