package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Limits on escalation, in a policy and in a request alike.
const (
	MaxEscalationDepth = 8      // follow-ups of follow-ups
	MaxMessageTLVs     = 15     // of one message or follow-up
	MaxFollowUps       = 10_000 // messages, over all depths
)

// Escalation is one [[escalation]] table.
type Escalation struct {
	Name              string     `toml:"name" required:"true" doc:"The name by which an account, a TLV or a request chooses it."`
	Accounts          []string   `toml:"accounts" doc:"The accounts that may choose it. The default is any."`
	RespondBy         Duration   `toml:"respond_by" required:"true" min:"1ms" max:"30d" doc:"How long the recipients have to answer."`
	Accept            []string   `toml:"accept" doc:"The words with which a recipient accepts. The default is any reply that does not decline."`
	Decline           []string   `toml:"decline" doc:"The words that decline."`
	FirstToAccept     bool       `toml:"first_to_accept" doc:"Whether the first recipient to accept takes it, and the group ends."`
	TextToOthers      string     `toml:"text_to_others" doc:"With first_to_accept: what the other recipients are then sent. {taker} stands for who took it, and {text}, {to} and {from} for the original's."`
	OnNoResponse      []FollowUp `toml:"on_no_response" doc:"A message that is sent if nobody answers."`
	OnPartialResponse []FollowUp `toml:"on_partial_response" doc:"A message that is sent if only some answer."`
}

// FollowUp is a message that a policy sends.
type FollowUp struct {
	To         []string `toml:"to" required:"true" doc:"Its recipients."`
	From       string   `toml:"from" default:"{from}" doc:"Its sender. {from} stands for the original's."`
	Text       string   `toml:"text" default:"{text}" doc:"Its text. {text}, {to} and {from} stand for the original's."`
	Priority   int      `toml:"priority" min:"0" max:"3" doc:"Its priority."`
	TLVs       []TLV    `toml:"tlvs" doc:"Optional parameters for the carrier, each with a tag of its own."`
	Escalation string   `toml:"escalation" doc:"The escalation policy that applies to this follow-up itself."`
}

// NoPolicy is the name that turns an account's policy off for one message.
const NoPolicy = "none"

// Policy returns the escalation policy with a name, or nil.
func (c *Config) Policy(name string) *Escalation {
	if name == "" {
		return nil
	}
	if i := c.policyAt[name]; i < len(c.Escalations) && c.Escalations[i].Name == name {
		return &c.Escalations[i]
	}
	// A program may have built or changed the list itself.
	if i := slices.IndexFunc(c.Escalations, func(e Escalation) bool { return e.Name == name }); i >= 0 {
		return &c.Escalations[i]
	}
	return nil
}

func (c *Config) indexPolicies() {
	c.policyAt = make(map[string]int, len(c.Escalations))
	for i, e := range slices.Backward(c.Escalations) { // the first of a name counts
		c.policyAt[e.Name] = i
	}
}

// Phrase returns the words of a text as they are compared: in upper case, without punctuation, with one space between.
func Phrase(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Variation_Selector)
	}), " ")
}

func (l *loader) checkPhrases(phrases []string, at place) {
	for i, typed := range phrases {
		phrases[i] = Phrase(typed)
		if phrases[i] == "" {
			l.fault(at, fmt.Sprintf("%q is no word; use letters or digits", typed))
		}
	}
}

func (l *loader) checkEscalations(c *Config, accounts map[string]bool) {
	names := map[string]bool{NoPolicy: true}
	for i := range c.Escalations {
		e := &c.Escalations[i]
		at := l.top().item("escalation", i, e.Name)
		l.checkName(e.Name, names, at)
		l.checkPhrases(e.Accept, at.key("accept"))
		l.checkPhrases(e.Decline, at.key("decline"))
		if e.TextToOthers != "" && !e.FirstToAccept {
			l.fault(at.key("text_to_others"), "text_to_others is sent when somebody takes it; add first_to_accept = true")
		}
		if e.FirstToAccept && len(e.OnPartialResponse) > 0 {
			l.fault(at.key("first_to_accept"), "with first_to_accept one acceptance is enough, so on_partial_response is never sent; remove one of them")
		}
		for _, name := range e.Accounts {
			if !accounts[name] {
				l.fault(at.key("accounts"), fmt.Sprintf("there is no account %q; add it or correct the name", name))
			}
		}
		for _, f := range slices.Concat(e.OnNoResponse, e.OnPartialResponse) {
			l.checkFollowUp(c, f, at)
		}
		if left := MaxFollowUps; !c.within(e, MaxEscalationDepth, &left) {
			l.fault(at, fmt.Sprintf("it leads back to itself, more than %d policies deep, or to more than %d messages; shorten the chain", MaxEscalationDepth, MaxFollowUps))
		}
	}
}

func (l *loader) checkFollowUp(c *Config, f FollowUp, at place) {
	for _, typed := range f.To {
		if _, ok := timeline.Dialable(typed); !ok {
			l.fault(at, fmt.Sprintf("the recipient %q is not a number of up to 15 digits; correct it", typed))
		}
	}
	l.checkTLVs(f.TLVs, at)
	tags := make(map[int]bool)
	for _, t := range f.TLVs {
		tags[t.Tag] = true
	}
	if len(tags) < len(f.TLVs) || len(tags) > MaxMessageTLVs {
		l.fault(at, fmt.Sprintf("give a follow-up up to %d tlvs, each with a tag of its own", MaxMessageTLVs))
	}
	if f.Escalation != "" && c.Policy(f.Escalation) == nil {
		l.fault(at, fmt.Sprintf("there is no [[escalation]] named %q; add it or correct the name", f.Escalation))
	}
}

// within reports whether a policy keeps to a depth and to a number of messages, which it counts down.
func (c *Config) within(e *Escalation, depth int, left *int) bool {
	for _, f := range slices.Concat(e.OnNoResponse, e.OnPartialResponse) {
		*left -= len(f.To)
		if next := c.Policy(f.Escalation); depth == 0 || *left < 0 || (next != nil && !c.within(next, depth-1, left)) {
			return false
		}
	}
	return true
}
