package kannel

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// urgency says whether the operator must do something about a note.
type urgency int

const (
	information     urgency = iota // nothing is lost
	action                         // traffic may fail or differ until it is dealt with
	lostRestriction                // someone may now do what Kannel forbade
)

// A note is one line for the operator.
type note struct {
	text    string
	urgency urgency
}

// advice says why a key is not carried over. The first pattern that fits group/key counts.
var advice = []struct {
	keys    *regexp.Regexp
	urgency urgency
	why     string
}{
	{keys: regexp.MustCompile(`log-(file|level)$|/(access-log|syslog)`), urgency: information,
		why: "the log goes to standard error, and messages are found with smsgw search"},
	{keys: regexp.MustCompile(`/(store-|dlr-storage|dlr-spool)`), urgency: information,
		why: "everything is stored in data_dir"},
	{keys: regexp.MustCompile(`^core/admin-|/status-password`), urgency: information,
		why: "use the console, the smsgw command and /metrics"},
	{keys: regexp.MustCompile(`/(bearerbox-|smsbox-|box-|opensmppbox-id)`), urgency: information,
		why: "there are no boxes to connect"},
	{keys: regexp.MustCompile(`/(wapbox-|wdp-|sendota-)`), urgency: information,
		why: "there is no WAP or OTA"},
	{keys: regexp.MustCompile(`/(concatenation|split-chars|split-suffix|sms-length)$`), urgency: information,
		why: "long text is always sent whole, as joined parts"},
	{keys: regexp.MustCompile(`/(http-request-retry|http-queue-delay|reply-couldnotfetch|reply-requestfailed)$`), urgency: information,
		why: "a call that fails is tried again for the account's webhook_retry, and the handset gets no apology"},
	{keys: regexp.MustCompile(`/sms-resend-`), urgency: information,
		why: "a temporary refusal is retried until the message's validity ends"},
	{keys: regexp.MustCompile(`^sendsms-user/(allowed|denied)-prefix`), urgency: information,
		why: "Kannel's sendsms does not apply it either; to limit recipients, use prefixes and accounts in a [[route]]"},
	{keys: regexp.MustCompile(`-regex$|(white|black)-list|^sms-service/(denied-|accepted-account)`), urgency: lostRestriction,
		why: "see prefixes in [[route]], from and to in [[account.service]], and opt_out"},
	{keys: regexp.MustCompile(`/validityperiod$`), urgency: action,
		why: "set validity in each [[account]]; it bounds the wait for a carrier, and is passed on"},
	{keys: regexp.MustCompile(`/connection-timeout$`), urgency: information,
		why: "a silent link is found by enquire_link and response_timeout"},
	{keys: regexp.MustCompile(`[/-]queue-limit$`), urgency: information,
		why: "queues are on the disk; see an account's max_backlog"},
}

// The groups that are read. Those of trafficGroups say what becomes of messages.
var (
	trafficGroups = []string{"smsc", "smpp-tlv", "sendsms-user", "sms-service", "smsbox-route"}
	boxGroups     = []string{"core", "smsbox", "opensmppbox"}
)

// left lists what was not carried over, in the order of the files.
func (im *importer) left() (notes []note) {
	for _, g := range im.groups {
		if g.skipped != "" || !slices.Contains(trafficGroups, g.kind) && !slices.Contains(boxGroups, g.kind) {
			text := fmt.Sprintf("%v: the whole group %.40q: %s", g.place, g.kind, cmp.Or(g.skipped, "smsgw has nothing like it"))
			notes = append(notes, note{text: text, urgency: g.urgency()})
			continue
		}
		for _, s := range g.settings {
			if s.done {
				continue
			}
			why := g.whyLeft(s)
			if why.urgency == lostRestriction {
				why.text = "THIS RESTRICTION NO LONGER HOLDS; " + why.text
			}
			notes = append(notes, note{text: fmt.Sprintf("%v: %s: %s", s.place, s.key, why.text), urgency: why.urgency})
		}
	}
	return notes
}

func (g *group) whyLeft(s *setting) note {
	if s.why.text != "" {
		return s.why
	}
	for _, a := range advice {
		if a.keys.MatchString(g.kind + "/" + s.key) {
			return note{text: a.why, urgency: a.urgency}
		}
	}
	return note{text: "smsgw has no such setting", urgency: g.urgency()}
}

// urgency is that of leaving out the group, or a setting of it that nothing is known of.
func (g *group) urgency() urgency {
	if slices.Contains(trafficGroups, g.kind) {
		return action
	}
	return information
}

func texts(notes []note) (all []string) {
	for _, n := range notes {
		all = append(all, n.text)
	}
	return all
}

// actions returns the notes that need one, with the most urgent last.
func actions(notes []note) []string {
	notes = slices.DeleteFunc(slices.Clone(notes), func(n note) bool { return n.urgency == information })
	slices.SortStableFunc(notes, func(a, b note) int { return cmp.Compare(a.urgency, b.urgency) })
	return texts(notes)
}
