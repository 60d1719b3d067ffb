package config

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const minClusterSecret = 16

var clusterName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,32}$`)

func (l *loader) checkCluster(all *Config, at place) {
	c := all.Cluster
	l.checkNodeID(c.Node, at)
	if !clusterName.MatchString(c.Name) {
		l.fault(at.key("name"), fmt.Sprintf("name is %q; use up to 32 letters, digits, dashes and underscores", c.Name))
	}
	if c.Replicas%2 == 0 {
		l.fault(at.key("replicas"), fmt.Sprintf("%d replicas survive no more failures than %d; use 3 or 5", c.Replicas, c.Replicas-1))
	}
	if c.Secret.isKnown() && len(c.Secret) < minClusterSecret {
		l.fault(at.key("secret"), "secret is shorter than 16 characters; make one with: head -c 24 /dev/urandom | base64")
	}
	if c.TLS != nil {
		l.report(at.key("tls"), (*ClientTLS)(c.TLS).load())
	}
	var exposed bool
	switch {
	case c.Embedded() == (len(c.NATS) > 0):
		l.fault(at, "set either listen, peers and secret, to join the nodes to each other, or nats, to use an existing NATS cluster")
	case c.Embedded():
		exposed = l.checkEmbedded(c, at)
	default:
		exposed = l.checkExternal(c, at)
	}
	if exposed && c.TLS == nil {
		all.Warnings = append(all.Warnings, l.describe(at,
			"the cluster's traffic, which holds messages and credentials, is not encrypted; add [cluster.tls] unless the network is private"))
	}
	if c.Replicas == 1 {
		all.Warnings = append(all.Warnings, l.describe(at.key("replicas"),
			"with one replica, messages are lost with the disk of one NATS server; use 3"))
	}
}

func (l *loader) checkNodeID(id string, at place) {
	if id != "" && !IsNodeID(id) {
		l.fault(at.key("node"), fmt.Sprintf("node is %q; use up to 64 letters, digits, dots, colons, dashes and underscores", id))
	}
}

// checkEmbedded reports whether the traffic leaves the machine.
func (l *loader) checkEmbedded(c *Cluster, at place) bool {
	l.refuseKeys(at, "nats", "user password password_file password_env token token_file token_env credentials_file monitors "+
		"system_user system_password system_password_file system_password_env system_credentials_file")
	if c.Secret == "" {
		l.fault(at.key("secret"), "secret is missing; give every node the same one, made with: head -c 24 /dev/urandom | base64")
	}
	if len(c.Peers) < 2 || slices.Contains(c.Peers, "") {
		l.fault(at.key("peers"), `a cluster has three nodes or more; list them, as in peers = ["10.0.0.1:6222", "10.0.0.2:6222", "10.0.0.3:6222"]`)
	}
	for i, peer := range c.Peers {
		if slices.Contains(c.Peers[:i], peer) { // NATS would count it twice towards the first quorum
			l.fault(at.key("peers"), fmt.Sprintf("the peer %q is listed twice; remove one", peer))
		}
	}
	if strings.HasSuffix(c.Listen, ":0") {
		l.fault(at.key("listen"), "the other nodes cannot know a port that is chosen at each start; use a fixed one, such as 6222")
	}
	if c.Replicas == 1 {
		l.fault(at.key("replicas"), "with one replica, a node's journal is lost with the node; use 3 or 5")
	}
	if t := c.TLS; t != nil && (t.CAFile == "" || t.CertFile == "") {
		l.fault(at.key("tls"), "the nodes verify each other; set ca_file, cert_file and key_file")
	}
	return slices.ContainsFunc(append([]string{c.Listen}, c.Peers...), func(address string) bool {
		host, _, _ := net.SplitHostPort(address)
		return !isLoopback(host)
	})
}

// checkExternal reports whether the traffic leaves the machine without a tls:// URL.
func (l *loader) checkExternal(c *Cluster, at place) (exposed bool) {
	l.refuseKeys(at, "listen", "advertise peers")
	for _, u := range l.checkURLs(c.NATS, at, "nats", "nats://nats.example.com:4222", "nats", "tls") {
		exposed = exposed || (u.Scheme == "nats" && !isLoopback(u.Hostname()))
	}
	l.checkURLs(c.Monitors, at, "monitors", "http://nats.example.com:8222", "http", "https")
	if (c.User == "") != (c.Password == "") || min(len(c.User), 1)+min(len(c.Token), 1)+min(len(c.CredentialsFile), 1) > 1 {
		l.fault(at, "set one of user and password, token, or credentials_file")
	}
	if (c.SystemUser == "") != (c.SystemPassword == "") || (c.SystemUser != "" && c.SystemCredentialsFile != "") {
		l.fault(at, "set either system_user and system_password, or system_credentials_file")
	}
	l.checkCredentials(c.CredentialsFile, at.key("credentials_file"))
	l.checkCredentials(c.SystemCredentialsFile, at.key("system_credentials_file"))
	return exposed
}

func (l *loader) refuseKeys(at place, partner, keys string) {
	for key := range strings.FieldsSeq(keys) {
		if l.has(at.key(key)) {
			l.fault(at.key(key), fmt.Sprintf("%s goes with %s, which is not set; remove it", key, partner))
		}
	}
}

// checkURLs never shows a URL, for it may hold a password.
func (l *loader) checkURLs(list []string, at place, key, example string, schemes ...string) (good []*url.URL) {
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
		switch u, err := url.Parse(list[i]); {
		case err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) || strings.Contains(list[i], ","):
			l.fault(at.key(key), fmt.Sprintf("each item of %s must be one URL, such as %q", key, example))
		case u.User != nil:
			l.fault(at.key(key), fmt.Sprintf("a URL in %s holds a user or password; take it out, and use the keys for credentials", key))
		default:
			good = append(good, u)
		}
	}
	return good
}

func (l *loader) checkCredentials(file string, at place) {
	if file == "" {
		return
	}
	text, err := readText(file)
	if err == nil && !strings.Contains(string(text), "BEGIN NATS USER JWT") {
		err = fmt.Errorf("%s holds no NATS user; make the file with: nsc generate creds", file)
	}
	l.report(at, err)
}

func (l *loader) checkPinning(c *Config, a *Account, at place) {
	l.checkNodeID(a.Node, at)
	if a.Node != "" && c.Cluster == nil {
		l.fault(at.key("node"), "node is for a cluster; remove it, or add [cluster]")
	}
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
