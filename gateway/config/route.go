package config

import (
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Route is one [[route]] table.
type Route struct {
	Name     string   `toml:"name" doc:"Its name in explanations. The default is its position."`
	Prefixes []Prefix `toml:"prefixes" doc:"It matches recipients that begin with one of these. The default is any."`
	Accounts []string `toml:"accounts" doc:"It matches messages of these accounts. The default is any."`
	Senders  Patterns `toml:"senders" doc:"It matches these senders. A final * matches any ending. The default is any."`
	Carriers []Target `toml:"carriers" required:"true" doc:"Its carriers, each a name or a table."`

	Choose        string `toml:"choose" enum:"weights cheapest" doc:"How a carrier is chosen within a tier: by the weights, which is the default, or by the carriers' price lists."`
	WatchDelivery *bool  `toml:"watch_delivery" doc:"Whether the route skips a carrier for a country to which it delivers far less than usual, or almost nothing. The default is true with cheapest, and otherwise false."`
	RefuseLoss    bool   `toml:"refuse_loss" doc:"Whether a message that has a price may use only carriers that are known to charge no more than that price. If there is none, the message is refused as no_price."`

	FailoverOn    []Trigger `toml:"failover_on" doc:"Outcomes after which the next carrier is tried: a status such as 0x45, a receipt's state such as undeliverable, or err: and its code."`
	FailoverAfter Duration  `toml:"failover_after" min:"1ms" doc:"If set, the next carrier is tried when no final receipt has come in this time. The handset may get the message twice."`

	Sender      string `toml:"sender" doc:"Replaces the sender."`
	StripPrefix Prefix `toml:"strip_prefix" doc:"Removed from the start of a recipient that has it."`
	AddPrefix   string `toml:"add_prefix" doc:"Added to the start of the recipient. With strip_prefix, it is added only where that prefix was removed."`
	TLVs        []TLV  `toml:"tlvs" doc:"Optional parameters to add to every part that lacks them."`
}

// TakesAllOf reports whether r matches every message that another route does.
func (r *Route) TakesAllOf(other *Route) bool {
	taken := coverage{first: make(map[combination]int), steps: baseSteps}
	taken.add(r, 0)
	_, covered := taken.covers(other)
	return covered
}

// Target is one carrier of a route.
type Target struct {
	Name   string `toml:"name" required:"true" doc:"The carrier."`
	Tier   int    `toml:"tier" default:"1" min:"1" doc:"A higher tier is used only while every carrier of the lower ones is down or failing."`
	Weight int    `toml:"weight" default:"1" min:"1" max:"1000000" doc:"Its share within the tier."`
}

// UnmarshalText lets a bare name stand for a target.
func (t *Target) UnmarshalText(name []byte) error {
	*t = Target{Name: string(name), Tier: 1, Weight: 1}
	return nil
}

// Prefix is the first digits of a number.
type Prefix struct{ Digits string }

// UnmarshalText reads a prefix as people type it, such as "+44 77" or "004477".
func (p *Prefix) UnmarshalText(typed []byte) error {
	digits, ok := timeline.Number(strings.TrimSuffix(string(typed), "*"))
	if !ok {
		return fmt.Errorf("%q is not the start of a number; use digits, such as \"44\"", typed)
	}
	p.Digits = strings.TrimPrefix(digits, "00")
	return nil
}

// Trigger is an outcome that makes a route try its next carrier. One field is set.
type Trigger struct {
	Status Status
	State  timeline.State
	Error  string
}

// UnmarshalText reads a status, a failed state, or "err:" and a code.
func (t *Trigger) UnmarshalText(typed []byte) error {
	word := strings.ToLower(strings.TrimSpace(string(typed)))
	if code, ok := strings.CutPrefix(word, "err:"); ok && code != "" {
		*t = Trigger{Error: strings.TrimSpace(code)}
	} else if s, ok := timeline.ParseState(word); ok && s > timeline.Delivered && s <= timeline.Unknown {
		*t = Trigger{State: s}
	} else if t.Status.UnmarshalText(typed) != nil {
		return fmt.Errorf("%q is no outcome; use a status such as 0x45, a failed state such as \"undeliverable\", or \"err:034\"", typed)
	}
	return nil
}
