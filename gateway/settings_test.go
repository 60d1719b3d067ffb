package gateway

import (
	"log/slog"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestSettingsNeverStepBackBehindASlowerJournal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c, err := config.Parse("smsgw.toml", []byte(`data_dir = "data"`))
	rig.Must(t, err)
	open := func() *Gateway {
		g := &Gateway{
			options: Options{Log: slog.New(slog.DiscardHandler)}, storage: &storage{folder: &disk.Folder{Path: dir}},
			documents: new(shared.Documents), verifier: auth.New(c), captures: capture.New(c),
		}
		g.settings = g.buildSettings(objects.New(objects.File{Config: c}))
		g.startFromSaved()
		return g
	}
	at := func(position uint64, sender string) *shared.Documents {
		outcome, err := objects.New(objects.File{Config: c}).Decide(new(shared.Documents), objects.Change{
			ID: objects.ID{Kind: config.AccountKind, Name: "acme"}, Keys: config.Keys{"password": "x", "sender": sender},
		})
		rig.Must(t, err)
		d := new(shared.Documents).With(outcome.Documents...)
		d.Position = position
		return d
	}
	g := open()
	expect := func(when, sender string) {
		t.Helper()
		rig.Equal(t, when, g.settings.Account("acme").Config.Sender, sender)
	}
	g.startFrom(at(0, "stored"))
	expect("before any journal has caught up", "stored")
	g.follow(at(7, "new"))
	built := g.settings
	g.follow(at(5, "old"))
	g.startFrom(at(0, "taken over"))
	g.follow(at(8, "new"))
	expect("after slower journals", "new")
	rig.Equal(t, "whether the same documents of another journal are built again", g.settings != built, false)

	g = open()
	expect("while the node joins again", "new")
	g.startFrom(at(0, "stored"))
	expect("with a store that is behind", "new")
	g.follow(at(9, "newer"))
	expect("once it has caught up", "newer")
}
