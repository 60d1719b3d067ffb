package compat

import (
	"sync/atomic"

	"github.com/smsgw/smsgw/gateway/config"
)

// sendsmsPaths knows the second paths that accounts have given sendsms. It reads the accounts once for each configuration.
type sendsmsPaths struct{ latest atomic.Pointer[pathSet] }

type pathSet struct {
	of    *config.Config
	paths map[string]bool
}

func (s *sendsmsPaths) has(c *config.Config, path string) bool {
	set := s.latest.Load()
	if set == nil || set.of != c {
		set = &pathSet{of: c, paths: make(map[string]bool)}
		for i := range c.Accounts {
			set.paths[c.Accounts[i].Sendsms.Path] = true
		}
		s.latest.Store(set)
	}
	return path != "" && set.paths[path]
}
