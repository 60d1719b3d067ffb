package objects

import (
	"maps"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/signkey"
)

// An account that uses Twilio's API has its callbacks signed with its password, which is stored only as a hash.
// So unless it has a signing_token of its own, that key holds what [signkey.Derive] made of the password.
const (
	passwordKey     = "password"
	twilioKey       = "twilio"
	signingTokenKey = "signing_token"
)

// DeriveSigningKey takes what is needed of a password from the keys as they were given, once those of the change have it hashed.
func (c *Change) DeriveSigningKey(given config.Keys) (err error) {
	given, _ = given.Normalize(c.Kind) // their faults were reported when they were hashed
	if password, _ := given[passwordKey].(string); c.Kind == config.AccountKind && password != "" && c.Keys[passwordKey] != password {
		c.signingKey, err = signkey.Derive(password)
	}
	return err
}

// withSigningKey keeps an account's derived key in step with its password. fresh is that of a password which has just been given.
func withSigningKey(keys, old config.Keys, fresh string) config.Keys {
	table, usesTwilio := keys[twilioKey].(map[string]any)
	if token := signingToken(keys); !usesTwilio || (token != "" && !signkey.IsDerived(token)) {
		return keys
	}
	table = maps.Clone(table)
	switch before := signingToken(old); {
	case fresh != "":
		table[signingTokenKey] = fresh
	case keys[passwordKey] == old[passwordKey] && signkey.IsDerived(before):
		table[signingTokenKey] = before
	default: // the password is known only as a hash
		delete(table, signingTokenKey)
	}
	keys = maps.Clone(keys)
	keys[twilioKey] = table
	return keys
}

func signingToken(keys config.Keys) string {
	table, _ := keys[twilioKey].(map[string]any)
	token, _ := table[signingTokenKey].(string)
	return token
}
