// Package objects has the accounts, carriers, routes and operators that are made at run time.
//
// Each is a document that holds its keys as they were given. A [Set] is one node's file with those documents, checked and merged.
// Nodes' files may differ, so an object may not fit: it is then left out on that node, and is reported there as a fault.
//
// A removed object leaves a document behind, which keeps its revisions and, for an account, its name. The file cannot name these objects.
package objects

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

const (
	latest     = shared.Collection[Revision]("objects")          // by ID
	earlier    = shared.Collection[Revision]("object-revisions") // by ID and number
	routeOrder = shared.Collection[[]string]("route-order")      // see order.go
)

// Changed reports whether a [Set] would differ between two moments.
func Changed(before, after *shared.Documents) bool {
	return latest.Changed(before, after) || routeOrder.Changed(before, after)
}

// Documents returns those that a [Set] is made from.
func Documents(d *shared.Documents) (documents []shared.Document) {
	for name := range latest.Names(d) {
		documents = append(documents, shared.Document{Collection: string(latest), Name: name, Body: latest.Body(d, name)})
	}
	if body := routeOrder.Body(d, orderName); body != nil {
		documents = append(documents, shared.Document{Collection: string(routeOrder), Name: orderName, Body: body})
	}
	return documents
}

// ID names an object.
type ID struct {
	Kind config.Kind
	Name string
}

func (id ID) String() string { return fmt.Sprintf("%s %q", id.Kind, id.Name) }

// document is unambiguous because a name has no colon.
func (id ID) document() string { return string(id.Kind) + ":" + id.Name }

func (id ID) revisionDocument(number int) string { return id.document() + ":" + strconv.Itoa(number) }

func idOf(document string) ID {
	kind, name, _ := strings.Cut(document, ":")
	return ID{Kind: config.Kind(kind), Name: name}
}

// Revision is an object as one change left it.
type Revision struct {
	Number  int             `json:"number"`
	At      time.Time       `json:"at"`
	By      string          `json:"by"`
	RawKeys json.RawMessage `json:"keys,omitempty"`
	Removed bool            `json:"removed,omitempty"`
	// ToFile is set if an account was removed so that the file can have it.
	ToFile bool `json:"to_file,omitempty"`
}

// Keys returns its keys, with their secrets. A removal has none.
func (r *Revision) Keys() (keys config.Keys, err error) {
	if len(r.RawKeys) == 0 {
		return nil, nil
	}
	err = json.Unmarshal(r.RawKeys, &keys)
	return keys, err
}
