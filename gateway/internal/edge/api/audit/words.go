package audit

import (
	"regexp"
	"strings"
)

// phrases put requests into words. Each * of a route stands for a segment of the path, which fills the phrase's next %s.
// The first that fits is taken. A record keeps the request itself, so those of earlier releases get words too.
var phrases = [...]struct{ route, phrase string }{
	{"POST /v1/messages", "Send a message"},
	{"POST /v1/messages/cancel", "Cancel waiting messages"},
	{"POST /v1/messages/replay", "Replay receipts and webhooks"},
	{"POST /v1/messages/*/cancel", "Cancel message %s"},
	{"POST /v1/messages/*/replace", "Change message %s"},
	{"POST /v1/groups/*/acknowledge", "Acknowledge group %s"},
	{"POST /v1/groups/*/cancel", "Cancel group %s"},
	{"PUT /v1/opt-outs/*", "Opt out number %s"},
	{"DELETE /v1/opt-outs/*", "Lift the opt-out of number %s"},
	{"POST /v1/erase", "Erase a number"},
	{"POST /v1/verify", "Verify the stored data"},
	{"POST /v1/losses/acknowledge", "Acknowledge what repairs have lost"},
	{"POST /v1/binds/*/drop", "Drop bind %s"},
	{"POST /v1/nodes/*/ping", "Ping node %s"},
	{"POST /v1/nodes/*/retire", "Retire node %s"},
	{"POST /v1/settings/preview", "Preview a change to the settings"},
	{"POST /reload", "Reload the configuration"},
	{"GET /backup", "Make a backup"},

	{"POST /v1/accounts/*/credits", "Change the credit of account %s"},
	{"PUT /v1/accounts/*/webhook", "Set the webhook of account %s"},
	{"DELETE /v1/accounts/*/webhook", "Remove the webhook of account %s"},
	{"POST /v1/accounts/*/ranges/*/allow", "For account %s, allow the range %s"},
	{"POST /v1/accounts/*/ranges/*/block", "For account %s, block the range %s"},
	{"DELETE /v1/accounts/*/ranges/*", "For account %s, clear the range %s"},
	{"PUT /v1/price-lists/*", "Store price list %s"},
	{"DELETE /v1/price-lists/*", "Remove price list %s"},

	{"POST /v1/*s/*/pause", "Pause %s %s"},
	{"POST /v1/*s/*/drain", "Drain %s %s"},
	{"POST /v1/*s/*/resume", "Resume %s %s"},
	{"POST /v1/*s/*/keys", "Make a key for %s %s"},
	{"DELETE /v1/*s/*/keys/*", "For %s %s, revoke key %s"},
	{"POST /v1/*s/*/revisions/*/restore", "Put %s %s back to revision %s"},
	{"PUT /v1/*s/*", "Save %s %s"},
	{"PATCH /v1/*s/*", "Change %s %s"},
	{"DELETE /v1/*s/*", "Remove %s %s"},
}

// parameterStart is where [masked] has put a parameter.
var parameterStart = regexp.MustCompile(` [a-z_]+=`)

// Words says what a recorded request asks for, and with which parameters. What is no request is returned as it is.
func Words(action string) (summary, parameters string) {
	request := action
	if at := parameterStart.FindStringIndex(action); at != nil {
		request, parameters = action[:at[0]], action[at[0]+1:]
	}
	for _, p := range phrases {
		if names, fits := fit(p.route, request); fits {
			summary = p.phrase
			for _, name := range names {
				summary = strings.Replace(summary, "%s", name, 1)
			}
			return summary, parameters
		}
	}
	return action, ""
}

func fit(route, request string) (names []string, fits bool) {
	wanted := strings.Split(route, "/")
	got := strings.Split(request, "/")
	if len(wanted) != len(got) {
		return nil, false
	}
	for i := range wanted {
		suffix, isName := strings.CutPrefix(wanted[i], "*")
		if name, ends := strings.CutSuffix(got[i], suffix); isName && ends {
			names = append(names, name)
		} else if wanted[i] != got[i] {
			return nil, false
		}
	}
	return names, true
}
