package config

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// The placeholders that each template may have. Octets are not text, so only a query or a form can carry them as they are.
const (
	loginPlaceholders   = "user password basic"
	messagePlaceholders = "to to_e164 from from_e164 text coding hex udh_hex reference callback"
	octetPlaceholders   = "octets udh"
)

var secretHeader = regexp.MustCompile(`(?i)auth|api.?key|token|secret|password`)

// checkForms checks the tables that describe a carrier of the kind http.
func (l *loader) checkForms(s *Supplier, at place) {
	if s.Request == nil {
		l.fault(at.key("request"), "the kind http needs a [carrier.request] table that describes how a message is sent")
		return
	}
	l.checkRequestForm(s.Request, at.key("request"))
	if s.Split && !s.Request.Uses("udh", "udh_hex") {
		l.fault(at.key("split"), "parts need their header; add {{udh}} or {{udh_hex}} to the request, or remove split")
	}
	if s.Answer != nil {
		l.checkAnswerForm(s.Answer, at.key("answer"))
	}
	givesID := s.Answer != nil && s.Answer.ID+s.Answer.IDPattern != ""
	if (s.Callback != nil || s.Poll != nil) && !givesID && !s.Request.Uses("reference") {
		l.fault(at.key("answer"), "statuses could not be matched; set id or id_pattern in [carrier.answer], or send {{reference}} in the request")
	}
	if s.Poll != nil {
		l.checkPath(s.Poll.Path, "id "+loginPlaceholders, at.key("poll"))
		if !slices.Contains(s.Poll.Path.names(), "id") {
			l.fault(at.key("poll").key("path"), "path must name the message; add {{id}}")
		}
	}
}

func (l *loader) checkRequestForm(r *RequestForm, at place) {
	inText := messagePlaceholders + " " + loginPlaceholders
	inQuery := inText + " " + octetPlaceholders
	l.checkPath(r.Path, inQuery, at)
	if r.Format == "form" {
		l.checkPlaceholders(r.Body, inQuery, at.key("body"))
	} else {
		l.checkPlaceholders(r.Body, inText, at.key("body"))
	}
	switch sample := r.Body.Fill(sampleValue); {
	case r.Body == "":
	case strings.ToUpper(r.Method) == http.MethodGet:
		l.fault(at.key("body"), `a GET has no body; remove it, or set method = "post"`)
	case r.Format == "json" && !json.Valid([]byte(sample)):
		l.fault(at.key("body"), `body is not JSON; put each placeholder within "quotes", or set format to form, xml or text`)
	}
	for name, value := range r.Headers {
		here := at.key("headers").key(name)
		l.checkPlaceholders(value, "reference callback "+loginPlaceholders, here)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(string(value)) {
			l.fault(here, fmt.Sprintf("the header %q has a character that HTTP does not allow", name))
		} else if secretHeader.MatchString(name) && value.names() == nil {
			l.fault(here, "put the secret in password, and write {{password}}, {{user}} or {{basic}} here, so that it is never shown")
		}
	}
	if !r.Uses("to", "to_e164") || !r.Uses("text", "octets", "hex") {
		l.fault(at, "the request must carry the message; add {{to}} and {{text}} to its path or body")
	}
}

// sampleValue is valid in JSON without quotes only where every value is.
func sampleValue(name string) string {
	if name == "coding" || name == "to" {
		return "1"
	}
	return "x"
}

func (l *loader) checkPath(path Template, allowed string, in place) {
	at := in.key("path")
	l.checkPlaceholders(path, allowed, at)
	sample := path.Fill(sampleValue)
	if _, err := url.ParseRequestURI(sample); err != nil || !strings.HasPrefix(string(path), "/") || strings.ContainsAny(sample, " #") {
		l.fault(at, `write path from its first /, as in "/send?to={{to}}", with %20 for a space and %23 for a #`)
	}
}

func (l *loader) checkPlaceholders(t Template, allowed string, at place) {
	known := strings.Fields(allowed)
	for _, name := range t.names() {
		if !slices.Contains(known, name) {
			l.fault(at, fmt.Sprintf("{{%s}} cannot stand here; use one of %s", name, strings.Join(known, ", ")))
		}
	}
}

func (l *loader) checkAnswerForm(a *AnswerForm, at place) {
	for _, p := range []struct{ key, pattern string }{
		{"id_pattern", a.IDPattern}, {"accepted", a.Accepted}, {"rejected", a.Rejected}, {"temporary", a.Temporary}, {"account", a.Account},
	} {
		compiled, err := regexp.Compile(p.pattern)
		if err != nil {
			l.fault(at.key(p.key), fmt.Sprintf("%v; correct %s, which has the syntax of RE2", err, p.key))
		} else if p.key == "id_pattern" && p.pattern != "" && (compiled.NumSubexp() == 0 || a.ID != "") {
			l.fault(at.key(p.key), `set either id, or an id_pattern with a group, as in 'OK (\w+)'`)
		}
	}
}
