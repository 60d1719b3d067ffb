package cluster

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// What a node keeps in its data folder.
const (
	identityFile  = "node.json"
	natsFolder    = "nats"
	storesFolder  = "stores"  // a folder for each journal that it keeps
	scratchFolder = "scratch" // stores on their way in or out
	// And what a gateway on its own has there.
	singleStore   = "store"
	singleJournal = "journal"
)

// ErrRetired reports that the cluster has let this node go.
var ErrRetired = errors.New("this node has been retired; to use it again, empty its data folder")

// An identity ties a data folder to a node.
type identity struct {
	ID      string `json:"id"`
	Folder  string `json:"folder"`
	Cluster string `json:"cluster,omitempty"` // once it has joined
	Retired bool   `json:"retired,omitempty"`

	imported importedStore
}

// An importedStore is the store of a gateway that ran on its own.
type importedStore struct {
	journal uint16 // zero for none
	begin   uint64
	format  int
}

func readIdentity(dataDir string) (id identity, err error) {
	path := filepath.Join(dataDir, identityFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return id, nil
	} else if err == nil {
		err = json.Unmarshal(text, &id)
	}
	if err != nil {
		return id, fmt.Errorf("reading %s: %w", path, err)
	}
	return id, nil
}

func (id identity) write(dataDir string) error {
	text, err := json.Marshal(id)
	if err != nil {
		return err
	}
	return disk.WriteFile(filepath.Join(dataDir, identityFile), append(text, '\n'))
}

// CheckSingle refuses to run the data folder of a node on its own, where it would send again what the cluster has sent.
func CheckSingle(dataDir string) error {
	id, err := readIdentity(dataDir)
	if err == nil && id.Cluster != "" {
		err = fmt.Errorf("%s belongs to node %s of a cluster, and cannot run without it; put [cluster] back, or restore a backup into another folder", dataDir, id.ID)
	}
	return err
}

// identify reads or makes the node's identity, and finds out what the folder brings.
func (n *Node) identify(c *config.Config) error {
	id, err := readIdentity(c.DataDir)
	switch named := c.Cluster.Node; {
	case err != nil:
		return err
	case id.Retired:
		return refuse("%v", ErrRetired)
	case id.Cluster != "" && named != "" && named != id.ID:
		return refuse("%s belongs to node %s, so cluster.node cannot be %q; a node keeps its id: add a new one, and retire this", c.DataDir, id.ID, named)
	case id.ID == "" || (named != "" && named != id.ID):
		id = (identity{ID: named, Folder: rand.Text()})
		if named == "" {
			id.ID = ownAddress(c) + "-" + strconv.Itoa(os.Getpid())
		}
		err = id.write(c.DataDir)
	}
	if err == nil {
		id.imported, err = n.inspectStore(c.DataDir, id.Cluster != "")
	}
	n.identity = id
	return err
}

// inspectStore takes only a store that needs nothing of its journal. NATS deletes
// the streams of a server that joins a cluster, so that journal cannot come along.
func (n *Node) inspectStore(dataDir string, joined bool) (o importedStore, err error) {
	if _, err := os.Stat(filepath.Join(dataDir, singleStore)); errors.Is(err, fs.ErrNotExist) {
		return o, nil
	}
	s, err := n.OpenStore(dataDir)
	if err != nil {
		return o, err
	}
	mark, markErr := s.Mark()
	state, stateErr := s.FormatState()
	err = errors.Join(markErr, stateErr, s.Close())
	if err == nil && !mark.Complete && !joined {
		err = refuse("the gateway in %s was not stopped cleanly, so its journal holds messages that joining a cluster would lose; "+
			"start it once without [cluster], stop it, and then add [cluster] again", dataDir)
	}
	return importedStore{journal: mark.LastID.Journal(), begin: mark.Replay, format: state.Format}, err
}

// recordJoined records that the cluster has taken the node in, and only then moves what the folder brought. It can be repeated after a crash.
func (n *Node) recordJoined(cluster string) error {
	id, dir := n.identity, n.Folder.Path
	if id.Cluster == "" {
		id.Cluster = cluster
		if err := id.write(dir); err != nil {
			return err
		}
	}
	if id.imported.journal != 0 {
		to := n.storeFolder(id.imported.journal)
		if err := os.MkdirAll(to, 0o700); err != nil {
			return err
		} else if err := os.Rename(filepath.Join(dir, singleStore), filepath.Join(to, singleStore)); err != nil {
			return err
		} else if err := errors.Join(disk.SyncFolder(to), disk.SyncFolder(filepath.Dir(to)), disk.SyncFolder(dir)); err != nil {
			return err
		}
	}
	n.identity.Cluster, n.identity.imported = cluster, importedStore{}
	n.hasJoined.Store(true)
	return errors.Join(os.RemoveAll(filepath.Join(dir, singleStore)), os.RemoveAll(filepath.Join(dir, singleJournal)))
}

func (n *Node) storeFolder(number uint16) string {
	return filepath.Join(n.Folder.Path, storesFolder, strconv.Itoa(int(number)))
}

// ownAddress returns the first host that the node listens on, or else the machine's name.
func ownAddress(c *config.Config) string {
	for _, address := range []string{c.Cluster.Address(), c.SMPP.Listen, c.HTTP.Listen} {
		if host, _, _ := net.SplitHostPort(address); host != "" && !net.ParseIP(host).IsUnspecified() && config.IsNodeID(host) {
			return host[:min(len(host), 50)]
		}
	}
	if host, _ := os.Hostname(); config.IsNodeID(host) { // without one, the process id must do
		return host[:min(len(host), 50)]
	}
	return "localhost"
}
