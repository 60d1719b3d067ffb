package cluster

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/smsgw/smsgw/gateway/config"
)

// NATSFolder is where a node's embedded NATS server keeps its files, in the data folder.
const NATSFolder = natsFolder

// IsNode reports whether a data folder has been taken into a cluster. It also knows one whose identity is damaged.
func IsNode(dataDir string) bool {
	id, err := readIdentity(dataDir)
	_, noStores := os.Stat(filepath.Join(dataDir, storesFolder))
	return err != nil || id.Cluster != "" || noStores == nil
}

// NodeFiles returns the entries of a node's data folder that it can get again from the others.
func NodeFiles() []string {
	return []string{identityFile, natsFolder, storesFolder, scratchFolder, "format"}
}

// RenewIdentity writes to a folder the identity of the node in dataDir as it would be on a new
// disk. If the old one is unreadable it writes none, and the node takes its id from the configuration.
func RenewIdentity(dataDir, to string) error {
	old, _ := readIdentity(dataDir) // a damaged one has no id
	if !config.IsNodeID(old.ID) {
		return nil
	}
	return identity{ID: old.ID, Folder: rand.Text(), Retired: old.Retired}.write(to)
}
