package kannel

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// supplier holds the keys of a carrier that is reached over HTTP.
type supplier struct {
	Kind     string        `toml:"kind,omitempty"`
	URL      string        `toml:"url,omitempty"`
	User     string        `toml:"user,omitempty"`
	Split    bool          `toml:"split,omitempty"`
	Request  *requestForm  `toml:"request,omitempty"`
	Answer   *answerForm   `toml:"answer,omitempty"`
	Callback *callbackForm `toml:"callback,omitempty"`
	Inbound  *inboundForm  `toml:"inbound,omitempty"`
}

type requestForm struct {
	Method  string            `toml:"method"`
	Path    string            `toml:"path"`
	Headers map[string]string `toml:"headers,omitempty"`
}

type answerForm struct {
	IDPattern string `toml:"id_pattern,omitempty"`
	Accepted  string `toml:"accepted"`
	Rejected  string `toml:"rejected,omitempty"`
	Temporary string `toml:"temporary,omitempty"`
}

type callbackForm struct {
	ID     string `toml:"id"`
	Status string `toml:"status"`
	Error  string `toml:"error"`
	Reply  string `toml:"reply"`
}

type inboundForm struct {
	From string `toml:"from"`
	To   string `toml:"to"`
	Text string `toml:"text"`
}

// readSupplier reads a group with smsc = http. It returns nil for one that cannot be carried over.
func (im *importer) readSupplier(g *group) *link {
	address := g.text("send-url")
	scheme, rest, _ := strings.Cut(address, "://")
	end := strings.IndexAny(rest+"/", "/?")
	host, err := url.Parse(scheme + "://" + rest[:end]) // the rest has Kannel's codes, and so is no URL yet
	l := &link{group: g, transmit: address, instances: 1}
	switch kind := g.word("system-type"); {
	case kind != "kannel" && kind != "generic":
		g.skipped = "of smsc = http, only the system-types kannel and generic are carried over; describe this supplier with kind = \"http\""
	case err != nil || (host.Scheme != "http" && host.Scheme != "https") || host.Hostname() == "":
		g.skipped = "it has no send-url that begins with http:// or https://"
	case g.flag("dead-start", false):
		g.skipped = "it is not started (dead-start)"
	case kind == "kannel":
		l.readKannel()
	default:
		l.readGeneric(host, rest[end:])
	}
	if g.skipped != "" {
		return nil
	}
	l.id = cmp.Or(g.text("smsc-id"), host.Hostname())
	l.readRate()
	l.Window = g.numberOr("max-pending-submits", 100_000, 0)
	l.RebindDelay = g.seconds("reconnect-delay")
	l.Validity = "relative"
	l.Receipts.IDs = "same"
	l.Rewrites = g.rewrites()
	for _, key := range [...]string{"port", "use-ssl", "dlr-url", "generic-status-sent", "generic-status-error"} {
		g.leaveAs(information, key, "callbacks come to public_url, and are answered with 200 once they are stored")
	}
	g.leaveAs(information, "connect-allow-ip", "a callback is proved by the secret in its address")
	im.warn(g.place, "receipts and inbound messages over HTTP need public_url in [http]; then give the supplier the address that smsgw callbacks shows")
	return l
}

func (l *link) readKannel() {
	l.supplier = supplier{Kind: "kannel", URL: l.transmit, User: l.text("smsc-username"), Split: true}
	l.Password = l.text("smsc-password")
	if l.User == "" || l.Password == "" || strings.ContainsAny(l.URL, "?@#") {
		l.skipped = "it lacks smsc-username or smsc-password, or its send-url has a query or a login"
	}
}

var (
	escapeCode  = regexp.MustCompile(`%.`)
	secretField = regexp.MustCompile(`(?i)[?&][\w-]*(?:pass|pwd|secret|token|key)[\w-]*=((?:[^&%]|%%|%[0-9])+)(?:&|$)`)
)

// readGeneric makes a template of a send-url's path, and moves the password out of it.
func (l *link) readGeneric(host *url.URL, path string) {
	l.supplier = supplier{Kind: "http", URL: host.Scheme + "://" + host.Host, Request: &requestForm{Method: "get"}}
	path, _, _ = strings.Cut("/"+strings.TrimPrefix(path, "/"), "#")
	if host.User != nil {
		l.User = host.User.Username()
		l.Password, _ = host.User.Password()
		l.Request.Headers = map[string]string{"Authorization": "Basic {{basic}}"}
	} else if at := secretField.FindStringSubmatchIndex(path); at != nil {
		if password, err := url.QueryUnescape(strings.ReplaceAll(path[at[2]:at[3]], "%%", "%")); err == nil {
			l.Password = password
			path = path[:at[2]] + "{{password}}" + path[at[3]:]
		}
	}
	l.Request.Path = escapeCode.ReplaceAllStringFunc(strings.ReplaceAll(path, " ", "%20"), l.placeholder)
	uses := func(name string) bool { return strings.Contains(l.Request.Path, "{{"+name+"}}") }
	if !uses("to") || !uses("octets") {
		l.skipped = cmp.Or(l.skipped, "its send-url lacks the recipient or the text")
	}
	l.Split = uses("udh")
	l.Answer = &answerForm{
		IDPattern: l.pattern("generic-foreign-id-regex"), Accepted: l.pattern("status-success-regex"),
		Rejected: l.pattern("status-permfail-regex"), Temporary: l.pattern("status-tempfail-regex"),
	}
	if l.Answer.Accepted == "" {
		l.skipped = cmp.Or(l.skipped, "it lacks status-success-regex")
	}
	if l.has("port") {
		l.readGenericCallbacks(l.Answer.IDPattern != "" || uses("reference"))
	}
}

// placeholder returns what stands for one of Kannel's codes in a send-url.
func (l *link) placeholder(code string) string {
	switch letter := code[1]; letter {
	case 'p', 'q':
		return "{{to}}"
	case 'P', 'Q':
		return "{{from}}"
	case 'a', 'b':
		return "{{octets}}"
	case 'u':
		return "{{udh}}"
	case 'c':
		return "{{coding}}"
	case 'I':
		return "{{reference}}"
	case 'R':
		return "{{callback}}"
	case 'd':
		return "31"
	case 'i':
		return url.QueryEscape(l.text("smsc-id"))
	case '%':
		return "%"
	default:
		if strings.IndexByte("ABCDFMOSTVefkmnorstv", letter) >= 0 {
			l.skipped = "its send-url has the code " + code + ", for which the kind http has no placeholder"
		}
		return code
	}
}

// pattern returns one of Kannel's regular expressions, in which a dot matches a line break too.
func (l *link) pattern(key string) string {
	if l.text(key) == "" {
		return ""
	}
	pattern := "(?s)" + l.text(key)
	if _, err := regexp.Compile(pattern); err != nil {
		l.skipped = "its " + key + " is not in the syntax of RE2"
	}
	return pattern
}

func (l *link) readGenericCallbacks(hasIDs bool) {
	name := func(field string) string { return cmp.Or(l.text("generic-param-"+field), field) }
	l.Inbound = &inboundForm{From: name("from"), To: name("to"), Text: name("text")}
	if hasIDs {
		l.Callback = &callbackForm{ID: name("dlr-mid"), Status: name("dlr-mask"), Error: name("dlr-err"), Reply: cmp.Or(l.text("generic-message-sent"), "Sent")}
		l.Receipts.States = map[string]string{"1": "delivered", "2": "undeliverable", "4": "enroute", "8": "accepted", "16": "rejected", "34": "expired"}
	}
	for _, key := range [...]string{"smsc-username", "smsc-password", "generic-param-username", "generic-param-password"} {
		l.leaveAs(information, key, "a callback is proved by the secret in its address")
	}
}
