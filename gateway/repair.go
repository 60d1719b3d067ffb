package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/cluster"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/storage/backup"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
	"github.com/smsgw/smsgw/gateway/internal/storage/repair"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// What is told of damage. docs/damage.md describes the fields.
type (
	Damage   = integrity.Damage
	Loss     = damage.Loss
	Repaired = repair.Outcome
)

// ErrNode reports that [Repair] was given the data folder of a node, which is for [RebuildNode].
var ErrNode = errors.New("the data folder is that of a node of a cluster")

// Repair reads the whole data folder of a stopped gateway and, if it is damaged, saves all that can be read. It keeps the old files.
func Repair(ctx context.Context, dataDir string, log *slog.Logger) (Repaired, error) {
	if cluster.IsNode(dataDir) {
		return Repaired{}, ErrNode
	}
	if err := errors.Join(store.CheckFormat(dataDir), backup.CheckFinished(dataDir)); err != nil {
		return Repaired{}, err
	}
	return repair.Single(ctx, dataDir, log)
}

// RebuildNode sets a stopped node's files aside, so that at its next start it copies what it needs from the others. Those must be well.
func RebuildNode(dataDir string) (Repaired, error) {
	if !cluster.IsNode(dataDir) && repair.CheckFinished(dataDir) == nil {
		return Repaired{}, fmt.Errorf("%s is not the data folder of a node, so nobody else has its messages; run smsgw repair without --rebuild", dataDir)
	}
	return repair.SetAside(dataDir, cluster.NodeFiles(), func(dir string) error { return cluster.RenewIdentity(dataDir, dir) })
}

// AcknowledgeLosses ends the reports of what repairs have lost so far, and returns how many there were.
func (c Client) AcknowledgeLosses(ctx context.Context) (int, error) {
	answer, err := call[accounting.Acknowledged](ctx, c, http.MethodPost, "/v1/losses/acknowledge", nil)
	return answer.Losses, err
}

// explainDamage turns an error that damage has caused into one that says what to do, and after which systemd does not restart.
func explainDamage(err error) error {
	findings := damage.FindingsOf(err)
	if findings == nil {
		return err
	}
	refusal := new(config.Error)
	for _, finding := range findings {
		refusal.Faults = append(refusal.Faults, finding.String())
	}
	refusal.Faults = append(refusal.Faults, "smsgw does not run on these files, because it would lose messages; run smsgw repair")
	return refusal
}
