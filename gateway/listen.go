package gateway

import (
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/net/netutil"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/stall"
)

// maxHTTPConnections bounds each HTTP listener. Further connections wait to be accepted.
const maxHTTPConnections = 10_000

// listeners are the gateway's sockets. Any but control may be nil.
type listeners struct {
	smpp, http, admin, control net.Listener
	smppTLS, httpTLS, adminTLS *tlsListener
}

// A tlsListener takes new certificates without being reopened.
type tlsListener struct {
	net.Listener
	config atomic.Pointer[tls.Config]
}

func listen(c *config.Config, inherited []net.Listener) (*listeners, error) {
	var opened []net.Listener
	var err error
	open := func(key, address string) net.Listener {
		if address == "" || err != nil {
			return nil
		}
		l, listenErr := listenOn(address, &inherited)
		if listenErr != nil {
			err = fmt.Errorf("%w; free the address, or change listen in [%s]", listenErr, key)
			return nil
		}
		if !strings.HasPrefix(key, "smpp") {
			l = netutil.LimitListener(stall.Listener(l, stall.ClientLimit), maxHTTPConnections)
		}
		opened = append(opened, l)
		return l
	}
	openTLS := func(key string, t *config.ServerTLS) *tlsListener {
		if t == nil {
			return nil
		}
		l := new(tlsListener)
		l.config.Store(t.Config)
		current := func(*tls.ClientHelloInfo) (*tls.Config, error) { return l.config.Load(), nil }
		l.Listener = tls.NewListener(open(key, t.Listen), &tls.Config{MinVersion: tls.VersionTLS12, GetConfigForClient: current})
		return l
	}
	l := &listeners{http: open("http", c.HTTP.Listen), httpTLS: openTLS("http.tls", c.HTTP.TLS)}
	l.admin = open("admin", c.Admin.Listen)
	l.adminTLS = openTLS("admin.tls", c.Admin.TLS)
	if err == nil {
		if l.control, err = listenForControl(c.DataDir); err == nil {
			opened = append(opened, l.control)
		}
	}
	l.smppTLS = openTLS("smpp.tls", c.SMPP.TLS)
	l.smpp = open("smpp", c.SMPP.Listen)
	if err == nil && len(inherited) > 0 {
		err = &config.Error{Faults: []string{fmt.Sprintf(
			"a socket for %v was passed in, but nothing is configured to listen there; make smsgw.socket and the listen keys agree", inherited[0].Addr())}}
	}
	if err != nil {
		for _, each := range slices.Concat(opened, inherited) {
			_ = each.Close() // the first error is the one that matters
		}
		return nil, err
	}
	return l, nil
}

// listenOn takes the inherited socket for an address, or opens one.
func listenOn(address string, inherited *[]net.Listener) (net.Listener, error) {
	want, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	anyHost := func(a *net.TCPAddr) bool { return a.IP == nil || a.IP.IsUnspecified() }
	for i, l := range *inherited {
		if has, ok := l.Addr().(*net.TCPAddr); ok && has.Port == want.Port && (has.IP.Equal(want.IP) || (anyHost(has) && anyHost(want))) {
			*inherited = slices.Concat((*inherited)[:i], (*inherited)[i+1:])
			return l, nil
		}
	}
	return net.Listen("tcp", address)
}

func addressOf(l net.Listener) string {
	if l == nil {
		return ""
	}
	return l.Addr().String()
}
