package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Service is one [[account.service]] table.
type Service struct {
	Name     string   `toml:"name" doc:"The service's name, as given in calls to its URL. The default is its first keyword, or else the word default."`
	Keywords []string `toml:"keywords" doc:"It takes messages that begin with one of these words. A service with neither keywords nor a pattern takes what no other does."`
	Pattern  string   `toml:"pattern" doc:"A regular expression that the text must match, in place of keywords."`
	MinWords int      `toml:"min_words" min:"0" doc:"The fewest words that a message may have, with its keyword."`
	MaxWords int      `toml:"max_words" min:"1" doc:"The most words that it may have. The default is no limit."`
	From     Patterns `toml:"from" doc:"The handsets that it serves. A final * matches any ending. The default is any."`
	To       Patterns `toml:"to" doc:"The numbers on which it serves. The default is all of the account's."`
	Carriers []string `toml:"carriers" doc:"The carriers whose messages it takes. The default is any."`

	GetURL       Secret `toml:"get_url" doc:"A URL with Kannel's escape codes, called with GET."`
	GetURLEnv    string `toml:"get_url_env" secret:"GetURL" doc:"An environment variable that holds get_url."`
	PostURL      Secret `toml:"post_url" doc:"A URL like get_url, but called with POST. The message is the body, and its other details are in X-Kannel headers."`
	PostURLEnv   string `toml:"post_url_env" secret:"PostURL" doc:"An environment variable that holds post_url."`
	JasminURL    Secret `toml:"jasmin_url" doc:"A URL that is called with Jasmin's parameters, and must answer ACK/Jasmin."`
	JasminURLEnv string `toml:"jasmin_url_env" secret:"JasminURL" doc:"An environment variable that holds jasmin_url."`
	JasminMethod string `toml:"jasmin_method" default:"post" enum:"get post" doc:"How jasmin_url is called."`
	Text         string `toml:"text" doc:"The reply of a service that has no URL. It may hold escape codes."`

	StripKeyword bool `toml:"strip_keyword" doc:"Whether the body for post_url leaves out the first word."`
	SendSender   bool `toml:"send_sender" default:"true" doc:"Whether calls have the handset in X-Kannel-From."`
	Recode       bool `toml:"recode" default:"true" doc:"Whether text that came in UCS-2 is passed on as UTF-8. If not, it is UTF-16BE."`

	Reply         bool   `toml:"reply" default:"true" doc:"Whether the body of the answer goes to the handset."`
	EmptyReply    string `toml:"empty_reply" doc:"The reply when the body is empty. The default is none."`
	Sender        string `toml:"sender" doc:"The sender of replies. The default is the number that the handset wrote to."`
	AcceptHeaders bool   `toml:"accept_headers" doc:"Whether X-Kannel headers in the answer apply to the reply. They can send it to any number."`

	pattern *regexp.Regexp
}

// Inbound is what the choice of a service depends on. From and To are address keys.
type Inbound struct{ From, To, Carrier, Text string }

// ServiceFor returns the index of the service that takes a message, or -1.
func (x *Exchange) ServiceFor(m Inbound) int {
	if len(x.Services) == 0 {
		return -1
	}
	fallback := -1
	words := strings.Fields(m.Text)
	for i := range x.Services {
		switch s := &x.Services[i]; {
		case !s.From.Allow(m.From) || !s.To.Allow(m.To) || (len(s.Carriers) > 0 && !slices.Contains(s.Carriers, m.Carrier)):
		case len(words) < s.MinWords || (s.MaxWords > 0 && len(words) > s.MaxWords):
		case s.pattern != nil && s.pattern.MatchString(m.Text):
			return i
		case len(words) > 0 && slices.ContainsFunc(s.Keywords, func(k string) bool { return isKeyword(words[0], k) }):
			return i
		case s.pattern == nil && len(s.Keywords) == 0 && fallback < 0:
			fallback = i
		}
	}
	return fallback
}

func isKeyword(word, keyword string) bool {
	return strings.EqualFold(word, keyword) || strings.EqualFold(strings.TrimFunc(word, unicode.IsPunct), keyword)
}

func (l *loader) checkService(s *Service, at place) {
	s.Name = cmp.Or(s.Name, orZero(s.Keywords)[0], "default")
	for i, word := range s.Keywords {
		s.Keywords[i] = strings.TrimSpace(word)
		if len(strings.Fields(word)) != 1 {
			l.fault(at.key("keywords"), fmt.Sprintf("the keyword %q is not one word; list each word by itself, or use pattern", word))
		}
	}
	if s.Pattern != "" {
		var err error
		s.pattern, err = regexp.Compile(s.Pattern)
		l.report(at.key("pattern"), err)
	}
	if s.MaxWords > 0 && s.MaxWords < s.MinWords {
		l.fault(at.key("max_words"), "max_words is below min_words, so no message would fit; raise it")
	}
	for _, name := range s.Carriers {
		l.needCarrier(name, at.key("carriers"))
	}
	targets := min(len(s.Text), 1)
	for i, target := range [...]Secret{s.GetURL, s.PostURL, s.JasminURL} {
		key := [...]string{"get_url", "post_url", "jasmin_url"}[i]
		targets += min(len(target), 1)
		if target.isKnown() && !IsTemplate(string(target)) {
			l.fault(at.key(key), fmt.Sprintf(templateCure, key))
		}
	}
	if targets > 1 || (targets == 0 && !l.has(at.key("text"))) {
		l.fault(at, `give a service one of get_url, post_url, jasmin_url and text; text = "" takes messages in silence`)
	}
}
