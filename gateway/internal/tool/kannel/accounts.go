package kannel

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"math"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

func (im *importer) account(name string) *account {
	if i := slices.IndexFunc(im.out.Accounts, func(a *account) bool { return a.Name == name }); i >= 0 {
		return im.out.Accounts[i]
	}
	return nil
}

// addUsers leaves replies off, so that a handset's answer still goes to the services.
func (im *importer) addUsers() {
	path := im.smsbox.text("sendsms-url")
	if path == "/cgi-bin/sendsms" {
		path = ""
	}
	sender := im.smsbox.text("global-sender")
	immediate := im.smsbox.flag("immediate-sendsms-reply", false)
	for _, g := range im.all("sendsms-user") {
		forced := g.text("forced-smsc")
		a := &account{
			Name: g.text("username"), Password: g.text("password"), Sender: cmp.Or(g.text("default-sender"), sender),
			ChooseCarrier: forced == "", smsc: cmp.Or(forced, g.text("default-smsc")),
			Sendsms: sendsms{Path: path, ForcedSender: g.text("faked-sender"), DLRURL: g.text("dlr-url"), ImmediateReply: immediate, TLVs: im.tlvs},
		}
		switch {
		case a.Name == "" || a.Password == "" || strings.ContainsFunc(a.Name, oddInName):
			g.skipped = "an account needs a password, and a name without spaces or colons"
		case im.account(a.Name) != nil:
			g.skipped = "an earlier sendsms-user has this username"
		case g.numberOr("max-messages", math.MaxInt32, 1) == 0:
			g.skipped = "with max-messages = 0 it sends nothing"
		case !a.readAddresses(g):
			g.skipped = "user-deny-ip shuts out everyone, and user-allow-ip has no address or network"
		}
		if g.skipped != "" {
			continue
		}
		if a.Sendsms.DLRURL != "" && !config.IsTemplate(a.Sendsms.DLRURL) {
			g.leave("dlr-url", badURL)
			a.Sendsms.DLRURL = ""
		}
		a.MaxParts = im.readLength(g)
		im.out.Accounts = append(im.out.Accounts, a)
		im.warnOfCallbacks(g.place, a)
	}
}

// addOperator lets someone open the console. Kannel's admin-password is not taken over:
// it guarded a port of its own, and the console is on the port that applications reach.
func (im *importer) addOperator() {
	name := "admin"
	for im.account(name) != nil {
		name += "_"
	}
	im.out.Operators = []operator{{Name: name, Password: rand.Text()}}
}

const badURL = "it is not an http or https URL, or has an escape code in its host"

// maxParts is all that a long message can have.
const maxParts = 255

// readLength returns max-messages as a limit on parts, or zero if the group sets none.
// Kannel's default of one is not taken over: it cut a longer text, and here that would be refused.
func (im *importer) readLength(g *group) int {
	if !g.flag("concatenation", false) {
		g.leave("concatenation", "")
	}
	limit := g.numberOr("max-messages", math.MaxInt32, 0)
	if limit == 0 {
		im.inform(g.place, "without max-messages Kannel cut a text to one part, and smsgw sends it whole; max_parts refuses long ones")
		return 0
	}
	if limit >= maxParts {
		return 0
	}
	im.warn(g.take("max-messages").place, "Kannel cut a text that takes more than %d SMS, and smsgw refuses it; if there are such texts, raise max_parts", limit)
	return limit
}

func (im *importer) warnOfCallbacks(at place, a *account) {
	example := []string{"public"}
	for _, network := range a.AllowFrom {
		if prefix, _ := netip.ParsePrefix(network); prefix.Addr().IsPrivate() || prefix.Addr().IsLoopback() {
			example = append(example, network)
		}
	}
	if len(example) == 1 {
		example = append(example, "10.0.0.0/8", "127.0.0.1")
	}
	im.warn(at, `if %q gives a dlr-url with a private address, allow that in its account: callback_allow = ["%s"]`, a.Name, strings.Join(example, `", "`))
}

// readAddresses reports false if nobody may connect.
func (a *account) readAddresses(g *group) bool {
	switch denied := g.list("user-deny-ip"); {
	case denied == nil:
		g.leaveAs(information, "user-allow-ip", "without user-deny-ip, Kannel too admits every address; to admit only these, set allow_from")
		return true
	case !slices.Contains(denied, "*.*.*.*"):
		for _, key := range [...]string{"user-deny-ip", "user-allow-ip"} {
			g.leaveAs(lostRestriction, key, "list who may connect in allow_from")
		}
		return true
	}
	var whole bool
	if a.AllowFrom, whole = networks(g.list("user-allow-ip")); !whole {
		g.leave("user-allow-ip", "an entry that is no address or network is left out, and cannot connect")
	}
	return a.AllowFrom != nil
}

// networks turns patterns such as 10.1.*.* into networks, and reports whether each could be.
func networks(patterns []string) (list []string, whole bool) {
	whole = true
	for _, pattern := range patterns {
		parts := strings.Split(pattern, ".")
		bits := 8 * len(parts)
		for ; bits > 0 && parts[bits/8-1] == "*"; bits -= 8 {
			parts[bits/8-1] = "0"
		}
		if prefix, err := netip.ParsePrefix(fmt.Sprint(strings.Join(parts, "."), "/", bits)); err == nil && prefix.Addr().Is4() {
			list = append(list, prefix.String())
		} else {
			whole = false
		}
	}
	return list, whole
}

// addLogins makes accounts of opensmppbox's logins: a line for each, with a system_id, a password, a system_type and addresses.
func (im *importer) addLogins() {
	box := im.first("opensmppbox")
	if box == nil {
		return
	}
	im.out.SMPP.Listen = fmt.Sprint(":", box.numberOr("opensmppbox-port", math.MaxUint16, 2345))
	smsc := box.text("route-to-smsc")
	byName := box.flag("use-systemid-as-smsboxid", false)
	path := locate(box.text("smpp-logins"), filepath.Dir(box.file))
	lines, err := im.lines(path)
	if err != nil {
		box.leave("smpp-logins", "the file cannot be read, so no SMPP login is carried over")
	}
	for i, line := range lines {
		at := place{path, i + 1}
		words := strings.Fields(line)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		if len(words) < 3 || len(words) > 4 || strings.ContainsFunc(words[0], oddInName) {
			im.warn(at, "this login is left out; it needs a system_id, a password, a system_type and perhaps addresses")
			continue
		}
		a := &account{Name: words[0], Password: words[1], smsc: smsc, boxID: words[2]}
		if byName {
			a.boxID = a.Name
		}
		if len(words) == 4 {
			var whole bool
			if a.AllowFrom, whole = networks(strings.Split(strings.Trim(words[3], ";"), ";")); !whole {
				im.warn(at, "this login is left out, because one of its addresses is no address or network")
				continue
			}
		}
		im.addLogin(at, a)
	}
}

func (im *importer) addLogin(at place, a *account) {
	switch same := im.account(a.Name); {
	case same == nil:
		im.out.Accounts = append(im.out.Accounts, a)
	case same.Password != a.Password:
		im.warn(at, "this login is left out, because %q has another password already; give it an account of another name", a.Name)
	default:
		same.boxID = a.boxID
		if !slices.Equal(same.AllowFrom, a.AllowFrom) || same.smsc != a.smsc {
			im.warn(at, "%q is one account for SMPP and HTTP, with the routes of the first and the addresses of both; check its allow_from", a.Name)
		}
		if same.AllowFrom == nil || a.AllowFrom == nil {
			same.AllowFrom = nil
		} else {
			same.AllowFrom = slices.Compact(slices.Sorted(slices.Values(append(same.AllowFrom, a.AllowFrom...))))
		}
	}
}
