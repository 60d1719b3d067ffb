package cluster

import (
	"fmt"
	"os"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestNodeKeepsTheIDOfItsFirstStart(t *testing.T) {
	c := &config.Config{DataDir: t.TempDir(), Cluster: &config.Cluster{Listen: "0.0.0.0:6222"}, SMPP: config.SMPP{Listen: "192.0.2.7:2775"}}
	start := func() (*Node, error) {
		n := &Node{Options: Options{Folder: &disk.Folder{Path: c.DataDir}}}
		return n, n.identify(c)
	}
	n, err := start()
	rig.Must(t, err)
	want := fmt.Sprintf("192.0.2.7-%d", os.Getpid())
	rig.Equal(t, "the id", n.identity.ID, want)
	rig.Must(t, n.recordJoined("the cluster"))

	c.SMPP.Listen = "192.0.2.8:2775"
	n, err = start()
	rig.Must(t, err)
	rig.Equal(t, "the id at another address", n.identity.ID, want)

	c.Cluster.Node = "other"
	_, err = start()
	rig.Contains(t, fmt.Sprint(err), "belongs to node "+want)
}
