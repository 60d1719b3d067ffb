package gateway

import "github.com/smsgw/smsgw/gateway/internal/edge/auth"

// HashPassword returns what may stand for an account's or an operator's password in the configuration.
func HashPassword(password string) (string, error) { return auth.Hash(password) }
