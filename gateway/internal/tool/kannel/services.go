package kannel

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

const anyNumber = "*"

// locked has the form of a bcrypt hash, but is that of no known password.
var locked = "$2a$10$" + strings.Repeat(".", 53)

// routeInbound gives SMPP logins the numbers of their smsbox-route groups, and reports whether one takes all the rest.
func (im *importer) routeInbound() (allTaken bool) {
	taken := make(map[string]bool)
	for _, g := range im.all("smsbox-route") {
		id := g.text("smsbox-id")
		numbers := g.list("shortcode")
		everyCarrier := len(im.carriersOf(g.list("smsc-id"))) == len(im.out.Carriers)
		i := slices.IndexFunc(im.out.Accounts, func(a *account) bool { return a.boxID == id && id != "" })
		switch {
		case i < 0:
			g.skipped = "it names no SMPP login; the services get what no login does"
			continue
		case numbers == nil && !everyCarrier:
			g.skipped = "inbound messages are shared by number, not by carrier; list the account's numbers"
			continue
		case numbers == nil:
			numbers = []string{anyNumber}
		case !everyCarrier:
			g.leave("smsc-id", "the account gets these numbers from every carrier")
		}
		for _, number := range numbers {
			if key := timeline.AddressKey(number); taken[key] {
				im.warn(g.place, "an earlier smsbox-route has the number %q", number)
			} else {
				taken[key] = true
				im.out.Accounts[i].Numbers = append(im.out.Accounts[i].Numbers, number)
			}
		}
	}
	return taken[anyNumber]
}

// addServices gives all services to one account, to which nobody can log in.
func (im *importer) addServices(allTaken bool) {
	a := &account{Name: "services", Password: locked, ChooseCarrier: true, Sendsms: sendsms{TLVs: im.tlvs}}
	for im.account(a.Name) != nil {
		a.Name += "_"
	}
	shared := service{
		Recode: im.smsbox.flag("mo-recode", false), Sender: im.smsbox.text("global-sender"),
		EmptyReply: cmp.Or(im.smsbox.text("reply-emptymessage"), "<Empty reply from service provider>"),
	}
	limits := make(map[*group]int)
	for _, g := range im.all("sms-service") {
		s := shared
		g.skipped = cmp.Or(s.readTarget(g), s.readKeywords(g), im.readScope(&s, g))
		if g.skipped != "" {
			continue
		}
		s.Name = g.text("name")
		s.Sender = cmp.Or(g.text("faked-sender"), s.Sender)
		s.Reply = g.numberOr("max-messages", math.MaxInt32, 1) > 0
		s.StripKeyword = g.flag("strip-keyword", false)
		s.SendSender = g.flag("send-sender", false)
		s.AcceptHeaders = g.flag("accept-x-kannel-headers", false)
		if g.flag("omit-empty", false) || !s.Reply {
			s.EmptyReply = ""
		}
		g.take("concatenation")
		if s.Reply {
			limits[g] = im.readLength(g)
		}
		a.Services = append(a.Services, s)
		if s.AcceptHeaders {
			im.warnOfCallbacks(g.place, a)
		}
		if allTaken {
			im.warn(g.place, "an smsbox-route gives every inbound message to an SMPP login, so this service gets none until %q has numbers", a.Name)
		}
	}
	a.MaxParts = sharedLimit(limits)
	if !allTaken {
		a.Numbers = []string{anyNumber}
	}
	if a.Services != nil {
		im.out.Accounts = append(im.out.Accounts, a)
	}
}

// sharedLimit returns the one limit on parts that must do for the replies of all services, which is the highest.
func sharedLimit(limits map[*group]int) int {
	highest := 0
	for g, limit := range limits {
		if g.has("max-messages") {
			highest = max(highest, cmp.Or(limit, maxParts))
		}
	}
	for g, limit := range limits {
		if limit != 0 && limit < highest {
			g.leave("max-messages", fmt.Sprintf("the services share one account, so each may reply with %d parts", highest))
		}
	}
	return highest
}

// Each of these returns why the service cannot be carried over, or "".

func (s *service) readTarget(g *group) string {
	switch get := cmp.Or(g.text("get-url"), g.text("url")); {
	case get != "":
		s.GetURL = get
	case g.has("post-url"):
		s.PostURL = g.text("post-url")
	case g.has("text"):
		s.Text = new(g.text("text"))
		return ""
	default:
		return "only get-url, post-url and text are carried over, not post-xml, file or exec"
	}
	if !config.IsTemplate(s.GetURL + s.PostURL) {
		return badURL
	}
	return ""
}

func (s *service) readKeywords(g *group) string {
	keyword := g.text("keyword")
	catchAll := g.flag("catch-all", false)
	s.Pattern = g.text("keyword-regex")
	switch {
	case keyword == "default":
		return ""
	case keyword == "" && s.Pattern == "":
		return "it has no keyword"
	case keyword != "":
		s.Keywords = append([]string{keyword}, g.list("aliases")...)
		if all := strings.Join(s.Keywords, "|"); strings.ContainsAny(all, ` 	.*+?()[]{}^$\`) || strings.Count(all, "|") >= len(s.Keywords) {
			s.Keywords, s.Pattern = nil, "(?i)^ *("+all+")" // Kannel reads each keyword as a regular expression
		}
	}
	if _, err := regexp.Compile(s.Pattern); err != nil {
		return "its keyword is not a regular expression that smsgw reads"
	}
	// Unless it catches all, a service takes as many words as its template uses.
	if template := s.GetURL + *cmp.Or(s.Text, new(string)); !catchAll && s.PostURL == "" {
		s.MinWords = 1 + strings.Count(template, "%s") + strings.Count(template, "%S")
		if !strings.Contains(template, "%r") && !strings.Contains(template, "%a") {
			s.MaxWords = s.MinWords
		}
	}
	return ""
}

func (im *importer) readScope(s *service, g *group) string {
	for side, patterns := range map[string]*[]string{"prefix": &s.From, "receiver-prefix": &s.To} {
		if slices.ContainsFunc(g.settings, func(each *setting) bool { return each.key == "denied-"+side }) {
			g.leaveAs(information, "allowed-"+side, "it is only an exception to the denied prefixes")
			continue
		}
		for _, prefix := range g.prefixes("allowed-" + side) {
			*patterns = append(*patterns, prefix+anyNumber)
		}
	}
	ids := g.list("accepted-smsc")
	for _, c := range im.carriersOf(ids) {
		s.Carriers = append(s.Carriers, c.Name)
	}
	if ids != nil && s.Carriers == nil {
		return "none of its accepted-smsc was carried over"
	}
	return ""
}
