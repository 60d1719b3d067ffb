package kannel

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// advice says why a key is not carried over. The first pattern that fits group/key counts.
var advice = []struct {
	keys *regexp.Regexp
	why  string
}{
	{regexp.MustCompile(`log-(file|level)$|/(access-log|syslog)`), "the log goes to standard error, and messages are found with smsgw search"},
	{regexp.MustCompile(`/(store-|dlr-storage|dlr-spool)`), "everything is stored in data_dir"},
	{regexp.MustCompile(`^core/admin-|/status-password`), "use the smsgw command, /metrics and an [[operator]]"},
	{regexp.MustCompile(`/(bearerbox-|smsbox-|box-|opensmppbox-id)`), "there are no boxes to connect"},
	{regexp.MustCompile(`/(wapbox-|wdp-|sendota-)`), "there is no WAP or OTA"},
	{regexp.MustCompile(`/(max-messages|concatenation|split-chars|split-suffix|sms-length)$`), "long text is always sent whole, as joined parts"},
	{regexp.MustCompile(`/(http-request-retry|http-queue-delay|reply-couldnotfetch|reply-requestfailed)$`), "a call that fails is tried again for the account's webhook_retry, and the handset gets no apology"},
	{regexp.MustCompile(`/sms-resend-`), "a temporary refusal is retried until the message's validity ends"},
	{regexp.MustCompile(`/unified-prefix$`), "+ and 00 are always understood; for national numbers, use strip_prefix and add_prefix in a [[route]]"},
	{regexp.MustCompile(`^sendsms-user/(allowed|denied)-prefix`), "Kannel's sendsms does not apply it either; to limit recipients, use prefixes and accounts in a [[route]]"},
	{regexp.MustCompile(`-regex$|(white|black)-list|^sms-service/(denied-|accepted-account)`), "THIS RESTRICTION NO LONGER HOLDS; see prefixes in [[route]], from and to in [[account.service]], and opt_out"},
	{regexp.MustCompile(`/validityperiod$`), "only an application's own validity is passed on; an account's validity bounds the wait for a carrier"},
	{regexp.MustCompile(`/connection-timeout$`), "a silent link is found by enquire_link and response_timeout"},
	{regexp.MustCompile(`/-?queue-limit$|-queue-limit$`), "queues are on the disk; see an account's max_backlog"},
}

var known = []string{"core", "smsbox", "smsc", "smpp-tlv", "sendsms-user", "sms-service", "smsbox-route", "opensmppbox"}

// left lists what was not carried over, in the order of the files.
func (im *importer) left() (notes []string) {
	for _, g := range im.groups {
		if g.skipped != "" || !slices.Contains(known, g.kind) {
			notes = append(notes, fmt.Sprintf("%v: the whole group %.40q: %s", g.place, g.kind, cmp.Or(g.skipped, "smsgw has nothing like it")))
			continue
		}
		for _, s := range g.settings {
			if s.done {
				continue
			}
			why := s.why
			for _, a := range advice {
				if why == "" && a.keys.MatchString(g.kind+"/"+s.key) {
					why = a.why
				}
			}
			notes = append(notes, fmt.Sprintf("%v: %s: %s", s.place, s.key, cmp.Or(why, "smsgw has no such setting")))
		}
	}
	return notes
}
