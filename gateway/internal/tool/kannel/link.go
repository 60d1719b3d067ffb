package kannel

import (
	"cmp"
	"crypto/x509"
	"math"
	"net"
	"strconv"
	"strings"
)

// A link is one smsc group.
type link struct {
	*group
	id string
	login
	supplier
	manner
	tls               *tlsFiles
	transmit, receive string // addresses; a transceiver has only the first
	transceiver       bool
	instances         int
	rate              float64
	carrier           *carrier
}

// readLink returns nil for a group that cannot be carried over.
func (im *importer) readLink(g *group) *link {
	if g.word("smsc") == "http" {
		return im.readSupplier(g)
	}
	if g.word("smsc") != "smpp" {
		g.skipped = "only SMPP and HTTP are spoken"
		return nil
	}
	host := g.word("host")
	address := func(key string) string {
		if port := g.numberOr(key, math.MaxUint16, 0); port > 0 && host != "" {
			return net.JoinHostPort(host, strconv.Itoa(port))
		}
		return ""
	}
	l := &link{
		group: g, id: cmp.Or(g.text("smsc-id"), host), transmit: address("port"), instances: max(g.numberOr("instances", 255, 1), 1),
		login: login{cmp.Or(g.text("smsc-username"), g.text("system-id")), g.text("smsc-password"), g.text("system-type")},
	}
	l.transceiver = g.flag("transceiver-mode", false) && l.transmit != ""
	if !l.transceiver {
		l.receive = address("receive-port")
	} else if g.numberOr("receive-port", math.MaxUint16, 0) > 0 {
		g.leaveAs(information, "receive-port", "a transceiver needs no second port")
	}
	switch {
	case l.SystemID == "" || l.transmit+l.receive == "":
		g.skipped = "it lacks a host, a port or smsc-username"
	case g.flag("dead-start", false):
		g.skipped = "it is not started (dead-start)"
	}
	if g.skipped != "" {
		return nil
	}
	l.readRate()
	l.readManner()
	l.readAddressing()
	if g.flag("use-ssl", false) {
		im.readTLS(l)
	}
	return l
}

func (l *link) readRate() {
	if word := l.word("throughput"); word != "" {
		var err error
		if l.rate, err = strconv.ParseFloat(word, 64); err != nil || !(l.rate >= 0 && l.rate < 1e9) {
			l.fail("throughput", "a number of messages a second, such as 0.5 or 100")
		}
	}
}

func (l *link) readManner() {
	l.manner = manner{
		BindTON: l.numberOr("bind-addr-ton", 255, 0), BindNPI: l.numberOr("bind-addr-npi", 255, 0), AddressRange: l.text("address-range"),
		Window: l.numberOr("max-pending-submits", 100_000, 0), ResponseTimeout: cmp.Or(l.seconds("wait-ack"), "60s"),
		EnquireLink: l.seconds("enquire-link-interval"), RebindDelay: l.seconds("reconnect-delay"),
		Validity: "absolute", ESMMode: new(l.numberOr("esm-class", 3, 3)),
		Receipts: receipts{IDs: [...]string{"same", "hex-to-decimal", "decimal-to-hex", "same"}[l.numberOr("msg-id-type", 3, 0)]},
	}
	switch l.numberOr("wait-ack-expire", 2, 1) {
	case 0:
		l.leaveAs(information, "wait-ack-expire", "a part that has no answer is sent again, without binding anew")
	case 2:
		l.InDoubt = "wait"
	}
	switch version := strings.TrimPrefix(strings.ReplaceAll(l.word("interface-version"), ".", ""), "0x"); {
	case version == "33" && !l.transceiver:
		l.Version = "3.3"
	case version != "34" && version != "":
		l.leave("interface-version", "this bind is made as SMPP 3.4")
	}
	alphabets := map[string]string{"gsm": "gsm", "iso88591": "latin1", "latin1": "latin1", "ascii": "ascii", "usascii": "ascii", "ucs2be": "ucs2", "utf16be": "ucs2"}
	plain := strings.NewReplacer("-", "", "_", "")
	l.Alphabet = alphabets[plain.Replace(l.word("alt-charset"))]
	if l.Alphabet == "" && l.text("alt-charset") != "" {
		l.leave("alt-charset", "text goes in the GSM alphabet; a carrier's alphabet may also be latin1, ascii or ucs2")
	}
	if alphabet := alphabets[plain.Replace(l.word("alt-addr-charset"))]; alphabet == "gsm" || alphabet == "latin1" {
		l.SenderAlphabet = alphabet
	} else {
		l.leave("alt-addr-charset", "a sender's name goes as it came; sender_alphabet may be gsm or latin1")
	}
}

func (l *link) readAddressing() {
	pair := func(side string) (ton, npi *int) {
		ton = l.number(side+"-addr-ton", 255)
		npi = l.number(side+"-addr-npi", 255)
		if ton != nil && npi != nil {
			return ton, npi
		}
		for _, key := range [...]string{"-addr-ton", "-addr-npi"} {
			l.leaveAs(information, side+key, "Kannel too applies a type of number and a plan only when both are set")
		}
		return nil, nil
	}
	l.SourceTON, l.SourceNPI = pair("source")
	l.DestTON, l.DestNPI = pair("dest")
	l.Rewrites = l.rewrites()
	if !l.flag("source-addr-autodetect", true) {
		l.leave("source-addr-autodetect", "a sender that is a name always has the type alphanumeric, and a + is never sent")
	} else if l.SourceNPI != nil && *l.SourceNPI == 1 {
		l.SourceNPI = nil // numbers have this plan anyway, and names must keep theirs
	}
}

func (im *importer) readTLS(l *link) {
	const client, trusted = "ssl-client-certkey-file", "ssl-trusted-ca-file"
	l.tls = cmp.Or(keyPair(l.group, client, client), new(tlsFiles))
	if pem, path := readBeside(im.core, trusted); x509.NewCertPool().AppendCertsFromPEM(pem) {
		l.tls.CAFile = path
	} else {
		im.core.leave(trusted, "it cannot be read as certificates")
		im.warn(l.take("use-ssl").place, "the carrier's certificate will be verified; if it is a private one, set ca_file in [carrier.tls]")
	}
}
