package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var indexName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,199}$`)

func (l *loader) checkElasticsearch(e *Elasticsearch, at place) {
	l.checkElasticsearchAddresses(e, at)
	if !indexName.MatchString(e.Index) {
		l.fault(at.key("index"), fmt.Sprintf("index is %q; use lower-case letters, digits, dots, dashes and underscores", e.Index))
	}
	if (e.Username == "") != (e.Password == "") || (e.APIKey != "" && e.Username != "") {
		l.fault(at, "set either username and password, or api_key")
	}
	if e.CAFile != "" {
		var err error
		_, e.CA, err = loadPool(e.CAFile)
		l.report(at.key("ca_file"), err)
	}
	if e.CAFingerprint != "" {
		l.checkFingerprint(e, at.key("ca_fingerprint"))
	}
}

func (l *loader) checkElasticsearchAddresses(e *Elasticsearch, at place) {
	if (len(e.Addresses) == 0) == (e.CloudID == "") {
		l.fault(at, "set either addresses or cloud_id")
		return
	}
	for _, address := range e.Addresses {
		if u, err := url.Parse(address); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			l.fault(at.key("addresses"), `each address must be a URL, such as "https://localhost:9200"`)
		} else if u.User != nil {
			l.fault(at.key("addresses"), "an address holds a user or password; move them to username and password")
		}
	}
	if e.CloudID == "" {
		return
	}
	address, ok := cloudAddress(e.CloudID)
	if !ok {
		l.fault(at.key("cloud_id"), "cloud_id cannot be read; copy the whole Cloud ID from the deployment's page in Elastic Cloud")
		return
	}
	e.Addresses = []string{address}
}

// cloudParts matches a decoded Cloud ID: a domain, Elasticsearch's name within it, and then other services' names. Each may have a port.
var cloudParts = regexp.MustCompile(`^([\w.-]+)(:\d{1,5})?\$([\w.-]+)(:\d{1,5})?(?:\$|$)`)

// cloudAddress reads a Cloud ID, which is a label, a colon, and base64.
func cloudAddress(cloudID string) (address string, ok bool) {
	encoded := strings.TrimSpace(cloudID[strings.LastIndexByte(cloudID, ':')+1:])
	decoded, err := base64.StdEncoding.DecodeString(encoded) // the padding shows that none of it was cut off
	parts := cloudParts.FindStringSubmatch(string(decoded))
	if err != nil || parts == nil {
		return "", false
	}
	domain := parts[1]
	domainPort := parts[2]
	name := parts[3]
	ownPort := parts[4]
	return "https://" + name + "." + domain + cmp.Or(ownPort, domainPort), true
}

func (l *loader) checkFingerprint(e *Elasticsearch, at place) {
	sum, err := hex.DecodeString(strings.ReplaceAll(strings.TrimSpace(e.CAFingerprint), ":", ""))
	isPlain := func(address string) bool { return strings.HasPrefix(strings.ToLower(address), "http:") }
	switch {
	case err != nil || len(sum) != sha256.Size:
		l.fault(at, "ca_fingerprint is not a SHA-256; give its 64 hexadecimal digits, with or without colons")
	case e.CAFile != "":
		l.fault(at, "set either ca_file or ca_fingerprint")
	case slices.ContainsFunc(e.Addresses, isPlain):
		l.fault(at, "ca_fingerprint does nothing for an address with http://; use https://")
	default:
		e.CASum = sum
	}
}
