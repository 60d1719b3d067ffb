package objects

import (
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// dependents returns the changes to other documents that go with an object's creation or removal.
func dependents(d *shared.Documents, c Change) []shared.Document { return revokeKeys(d, c.ID) }

// documentFaults returns what a changed object needs of other documents, and does not find.
func documentFaults(s *Set, d *shared.Documents, c Change) []config.Fault {
	return priceListFaults(s.Config, d, c.ID)
}
