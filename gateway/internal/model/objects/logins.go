package objects

import (
	"maps"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// revokeKeys returns the changes that leave an account or an operator without keys. A new one must not get any that its name still has.
func revokeKeys(d *shared.Documents, id ID) []shared.Document {
	if id.Kind != config.AccountKind && id.Kind != config.OperatorKind {
		return nil
	}
	return apikey.RemoveAll(d, apikey.Owner{Name: id.Name, Operator: id.Kind == config.OperatorKind})
}

// withOverlap keeps the password that a change replaces as the previous one. A repeat of that change replaces none.
func withOverlap(old, keys config.Keys) config.Keys {
	if old == nil || old["password"] == keys["password"] {
		return keys
	}
	keys = maps.Clone(keys)
	keys["previous_password"] = old["password"]
	return keys
}
