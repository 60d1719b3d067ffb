package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
)

// Reload reads the configuration again and applies it, leaving alone the binds
// that it does not concern. After an error the old one is still running, whole.
func (g *Gateway) Reload() (warnings []string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stopping || g.options.Load == nil {
		return nil, errors.New("the gateway is stopping, or has no file to read")
	}
	set, err := g.loadAgain()
	if err != nil {
		g.refused.Store(&err)
		g.options.Log.Error("the configuration was not reloaded; the old one keeps running", "error", err)
		return nil, err
	}
	g.refused.Store(nil)
	c := set.Config
	g.storage.configure(c.Storage)
	g.applySettings(g.buildSettings(set))
	if l := g.listeners.smppTLS; l != nil {
		l.config.Store(c.SMPP.TLS.Config)
	}
	if l := g.listeners.httpTLS; l != nil {
		l.config.Store(c.HTTP.TLS.Config)
	}
	if l := g.listeners.adminTLS; l != nil {
		l.config.Store(c.Admin.TLS.Config)
	}
	if level := g.options.LogLevel; level != nil {
		level.Set(c.Log.SlogLevel())
	}
	warnings = slices.Concat(c.Warnings, set.Warnings, set.Problems())
	for _, warning := range warnings {
		g.options.Log.Warn(warning)
	}
	g.options.Log.Info("the configuration was reloaded")
	return warnings, nil
}

// loadAgain reads the file, and checks it against what is running.
func (g *Gateway) loadAgain() (*objects.Set, error) {
	c, err := g.options.Load()
	if err != nil {
		return nil, err
	}
	if err := needsRestart(g.settings.Config, c); err != nil {
		return nil, err
	}
	file, err := g.options.withSource(c)
	if err != nil {
		return nil, err
	}
	set := g.mergeObjects(file)
	return set, set.CheckReload(g.settings.Objects)
}

// withSource adds the file's text to a configuration that has just been loaded.
func (o *Options) withSource(c *config.Config) (file objects.File, err error) {
	file.Config = c
	if o.File != "" {
		file.Source, err = config.ReadSource(o.File)
	}
	return file, err
}

// needsRestart refuses a change that cannot be applied, so that the file never says one thing while the gateway does another.
func needsRestart(old, c *config.Config) error {
	address := func(t *config.ServerTLS) string {
		if t == nil {
			return ""
		}
		return t.Listen
	}
	var keys []string
	for _, setting := range []struct {
		key     string
		changed bool
	}{
		{"data_dir", old.DataDir != c.DataDir},
		{"smpp.listen", old.SMPP.Listen != c.SMPP.Listen},
		{"smpp.max_connections", old.SMPP.MaxConnections != c.SMPP.MaxConnections},
		{"smpp.bind_timeout", old.SMPP.BindTimeout != c.SMPP.BindTimeout},
		{"smpp.tls.listen", address(old.SMPP.TLS) != address(c.SMPP.TLS)},
		{"http.listen", old.HTTP.Listen != c.HTTP.Listen},
		{"http.tls.listen", address(old.HTTP.TLS) != address(c.HTTP.TLS)},
		{"admin.listen", old.Admin.Listen != c.Admin.Listen},
		{"admin.tls.listen", address(old.Admin.TLS) != address(c.Admin.TLS)},
		{"admin.customer_console", old.Admin.CustomerConsole != c.Admin.CustomerConsole},
		{"log.format", old.Log.Format != c.Log.Format},
		{"storage.correlation_keys", old.Storage.CorrelationKeys != c.Storage.CorrelationKeys},
		{"[cluster]", !old.Cluster.Equal(c.Cluster)},
		{"[elasticsearch]", !reflect.DeepEqual(old.Elasticsearch, c.Elasticsearch)},
	} {
		if setting.changed {
			keys = append(keys, setting.key)
		}
	}
	if keys != nil {
		return fmt.Errorf("a change to %s needs a restart; restart the gateway, or undo that change and reload", strings.Join(keys, ", "))
	}
	return nil
}

type reloaded struct {
	Warnings []string `json:"warnings"`
}

func (g *Gateway) serveReload(w http.ResponseWriter, _ *http.Request) {
	warnings, err := g.Reload()
	if err != nil {
		problem.Write(w, http.StatusUnprocessableEntity, "the old configuration keeps running, because\n"+err.Error())
		return
	}
	_ = json.NewEncoder(w).Encode(reloaded{warnings}) // the caller has gone
}
