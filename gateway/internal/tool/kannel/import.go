// Package kannel makes a configuration for smsgw from one of Kannel 1.4.
//
// Every setting is either carried over or listed, and the result passes the
// checks of package config. No note or error quotes a value that may be a secret.
package kannel

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/smsgw/smsgw/gateway/config"
)

// Result is a configuration, and what its operator should read.
type Result struct {
	TOML     string
	Left     []string // the settings that were not carried over
	Warnings []string
	Actions  []string // those of both that need the operator, with the most urgent last
	Operator string   // the name of the one that was added
}

type importer struct {
	parser
	out          file
	core, smsbox *group // either may be nil
	links        []*link
	tlvs         []namedTLV
	warnings     []note
}

// Import reads bearerbox's file, and those of smsbox and opensmppbox if they have their own.
func Import(files []string, dataDir string) (*Result, error) {
	return (&importer{parser: parser{read: readRegular}}).run(files, dataDir)
}

func (im *importer) run(files []string, dataDir string) (*Result, error) {
	for _, path := range files {
		if err := im.file(path); err != nil {
			return nil, err
		}
	}
	im.out.DataDir = dataDir
	im.core = im.first("core")
	im.smsbox = im.first("smsbox")
	im.out.Rewrites = im.core.rewrites()
	im.addCarriers()
	im.addTLVs()
	im.addHTTP()
	im.addUsers()
	im.addLogins()
	im.addServices(im.routeInbound())
	im.addRoutes()
	im.settleNumberTypes()
	im.addOperator()
	for _, g := range im.groups {
		if g.fault != nil {
			return nil, g.fault
		}
		for _, s := range g.settings {
			if s.comment && s.done && g.skipped == "" {
				im.warn(s.place, "the # and what follows are part of %s, as they are for Kannel", s.key)
			}
		}
	}
	if len(im.out.Carriers)+len(im.out.Accounts) == 0 {
		return nil, errors.New(strings.Join(append([]string{"there is no SMPP smsc, sendsms-user or sms-service to carry over"}, texts(im.left())...), "\n"))
	}
	body, err := toml.Marshal(im.out)
	if err != nil {
		return nil, err
	}
	if _, err := config.Parse("the result", body); err != nil {
		return nil, fmt.Errorf("a value cannot be carried over as it is; change it in a copy of Kannel's file:\n%w", err)
	}
	left := im.left()
	return &Result{
		TOML: "# Made by smsgw import from Kannel's configuration.\n" + string(body), Operator: im.out.Operators[0].Name,
		Left: texts(left), Warnings: texts(im.warnings), Actions: actions(slices.Concat(im.warnings, left)),
	}, nil
}

func (im *importer) all(kind string) []*group {
	return slices.DeleteFunc(slices.Clone(im.groups), func(g *group) bool { return g.kind != kind })
}

// first returns the first group of a kind, or nil. What a later one repeats counts as read with it.
func (im *importer) first(kind string) *group {
	if all := im.all(kind); len(all) > 0 {
		for _, other := range all[1:] {
			other.settings = slices.DeleteFunc(other.settings, func(s *setting) bool {
				return slices.ContainsFunc(all[0].settings, func(t *setting) bool { return t.key == s.key && t.value == s.value })
			})
		}
		return all[0]
	}
	return nil
}

// warn tells of something that was carried over, but needs action.
func (im *importer) warn(at place, format string, args ...any) {
	im.addWarning(action, at, fmt.Sprintf(format, args...))
}

// inform is [importer.warn] for what needs none.
func (im *importer) inform(at place, format string, args ...any) {
	im.addWarning(information, at, fmt.Sprintf(format, args...))
}

func (im *importer) addWarning(u urgency, at place, text string) {
	if n := (note{text: at.String() + ": " + text, urgency: u}); !slices.Contains(im.warnings, n) {
		im.warnings = append(im.warnings, n)
	}
}

// addHTTP takes over sendsms's address, so that applications need no change.
func (im *importer) addHTTP() {
	box := im.smsbox
	im.out.HTTP.Listen = "127.0.0.1:8775"
	port := box.number("sendsms-port", math.MaxUint16)
	if port == nil {
		return
	}
	host := strings.TrimPrefix(box.text("sendsms-interface"), "*")
	address := net.JoinHostPort(host, strconv.Itoa(*port))
	if !box.flag("sendsms-port-ssl", false) {
		im.out.HTTP.Listen = address
	} else if files := keyPair(im.core, "ssl-server-cert-file", "ssl-server-key-file"); files != nil {
		files.Listen = address
		im.out.HTTP.TLS = files
	} else {
		box.leave("sendsms-port", "its certificate and key cannot be read; add them and the port to [http.tls]")
		return
	}
	if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		im.warn(box.take("sendsms-port").place, "the whole HTTP interface, with /metrics, is served on this port; keep it behind your firewall")
	}
}

// keyPair returns nil unless the files that two settings name can be used.
func keyPair(g *group, certKey, keyKey string) *tlsFiles {
	cert, certFile := readBeside(g, certKey)
	key, keyFile := readBeside(g, keyKey)
	if _, err := tls.X509KeyPair(cert, key); err != nil {
		const why = "it cannot be read as a certificate and its key"
		g.leave(certKey, why)
		g.leave(keyKey, why)
		return nil
	}
	return &tlsFiles{CertFile: certFile, KeyFile: keyFile}
}

// readBeside returns the content and the full path of the file that a setting names, or nothing.
func readBeside(g *group, key string) ([]byte, string) {
	s := g.take(key)
	if s == nil {
		return nil, ""
	}
	path, err := filepath.Abs(locate(s.value, filepath.Dir(s.file)))
	content, readErr := readRegular(path)
	if cmp.Or(err, readErr) != nil {
		return nil, ""
	}
	return content, path
}
