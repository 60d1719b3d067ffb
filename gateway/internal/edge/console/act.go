package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/index"
)

// A confirmation is the page before an action. Its form posts Fields back to the same address.
type confirmation struct {
	Question, Effect string
	Warning          string
	Verb             string // on the button; without it, there is nothing to do
	Grave            bool   // it cannot be undone
	ForAccounts      bool   // an account may do it to what is its own
	Back             string
	Shown            []fact
	Fields           url.Values

	// Of an action on many messages.
	Breakdown []breakdown
	Messages  []index.Message
}

type fact struct{ Name, Value string }

// An action is one on a single thing, whose name stands for %s.
type action struct {
	route, done string
	confirmation
}

var singleActions = map[string]action{
	"pause-carrier": {"/v1/carriers/%s/pause", "Carrier %s is paused.", confirmation{
		Question: "Pause carrier %s?", Verb: "Pause", Back: "/",
		Effect: "Nothing more is sent to it. Its messages wait, or take another carrier of the same tier. It stays bound, and its receipts still come.",
	}},
	"drain-carrier": {"/v1/carriers/%s/drain", "Carrier %s is draining.", confirmation{
		Question: "Drain carrier %s?", Verb: "Drain", Back: "/",
		Effect: "It leaves its routes, so new messages go to the other carriers, also those of a higher tier. It finishes what it has begun.",
	}},
	"resume-carrier": {"/v1/carriers/%s/resume", "Carrier %s is resumed.", confirmation{
		Question: "Resume carrier %s?", Verb: "Resume", Back: "/", Effect: "It takes messages again, beginning with those that wait.",
	}},
	"pause-account": {"/v1/accounts/%s/pause", "Account %s is paused.", confirmation{
		Question: "Pause account %s?", Verb: "Pause", Back: "/",
		Effect: "None of its messages is sent. They are still accepted, and wait until it is resumed or they expire.",
	}},
	"resume-account": {"/v1/accounts/%s/resume", "Account %s is resumed.", confirmation{
		Question: "Resume account %s?", Verb: "Resume", Back: "/", Effect: "Its waiting messages are sent.",
	}},
	"drop-bind": {"/v1/binds/%s/drop", "Bind %s is dropped.", confirmation{
		Question: "Drop bind %s?", Verb: "Drop the bind", Back: "/binds/%s", Grave: true,
		Effect: "The connection is unbound and closed. The gateway binds to a carrier again by itself, and an application may bind again.",
	}},
	"cancel-message": {"/v1/messages/%s/cancel", "Message %s is cancelled.", confirmation{
		Question: "Cancel message %s?", Verb: "Cancel the message", Back: "/messages/%s", Grave: true, Effect: "It will never be sent.",
	}},
	"acknowledge-group": {"/v1/groups/%s/acknowledge", "Group %s is acknowledged.", confirmation{
		Question: "Acknowledge group %s?", Verb: "Acknowledge", Back: "/groups/%s", Grave: true,
		Effect: "The wait for answers ends, here and in its follow-ups, and nothing more is escalated.",
	}},
	"cancel-group": {"/v1/groups/%s/cancel", "Group %s is cancelled.", confirmation{
		Question: "Cancel group %s?", Verb: "Cancel the group", Back: "/groups/%s", Grave: true,
		Effect: "The wait for answers ends, here and in its follow-ups, and the messages that no carrier has are cancelled.",
	}},
}

// action returns the action that the address names, with the name filled in.
func (v *visit) action() (action, error) {
	a, ok := singleActions[v.r.PathValue("action")]
	name := v.Param("name")
	if !ok || name == "" {
		return a, &refusal{http.StatusNotFound, "there is no such action"}
	}
	a.route = fmt.Sprintf(a.route, url.PathEscape(name))
	a.done = fmt.Sprintf(a.done, name)
	a.Question = fmt.Sprintf(a.Question, name)
	a.Fields = v.params("name")
	if a.Back != "/" {
		a.Back = fmt.Sprintf(a.Back, url.PathEscape(name))
	}
	return a, nil
}

func confirm(v *visit) error {
	a, err := v.action()
	if err != nil {
		return err
	}
	if verb, kind, _ := strings.Cut(v.r.PathValue("action"), "-"); kind == "carrier" && verb != "resume" && v.Admin() {
		if a.Warning, err = stoppedRoutes(v, verb, v.Param("name")); err != nil {
			return err
		}
	}
	return v.confirm(a.confirmation)
}

// stoppedRoutes warns of a drain or a pause after which some routes have no carrier.
func stoppedRoutes(v *visit, verb, carrier string) (string, error) {
	impact, err := get[monitor.Impact](v, "/v1/carriers/"+url.PathEscape(carrier)+"/impact", nil)
	stopped := impact.Drain
	if verb == "pause" {
		stopped = impact.Pause
	}
	if len(stopped) == 0 {
		return "", err
	}
	routes := shorten("route " + strings.Join(stopped, ", route "))
	return "No other carrier will take the messages of " + routes + ". They will wait until you resume it, and may expire.", nil
}

var errOnlyLooks = &refusal{http.StatusForbidden, "this login may look, but not act"}

// confirm asks before an action, unless the user could not take it anyway.
func (v *visit) confirm(c confirmation) error {
	if offered := v.Admin() || (c.ForAccounts && v.MayAct()); !offered {
		return errOnlyLooks
	}
	return render(v, "confirm", c)
}

func act(v *visit) error {
	a, err := v.action()
	if err == nil {
		_, err = ask[struct{}](v, http.MethodPost, a.route, nil)
	}
	if refused, ok := errors.AsType[*refusal](err); ok && refused.Status == http.StatusConflict { // it has ended meanwhile
		return v.warn(a.Back, "Nothing was changed, because "+strings.TrimPrefix(refused.Detail, "illegal state: ")+".")
	} else if err != nil {
		return err
	}
	return v.done(a.Back, a.done)
}

// done goes on to a page that tells what an action came to, so that a reload does not repeat it.
func (v *visit) done(next, notice string) error {
	v.session.Notice.Store(&auth.Notice{Text: notice})
	return v.redirect(next)
}

// warn is done for an action that has not done all that was asked.
func (v *visit) warn(next, notice string) error {
	v.session.Notice.Store(&auth.Notice{Text: notice, Warns: true})
	return v.redirect(next)
}

func actions(v *visit) error {
	if !v.Admin() {
		return errOnlyLooks
	}
	status, err := v.status()
	if err != nil {
		return err
	}
	return render(v, "actions", struct{ Status monitor.Status }{status})
}

func verify(v *visit) error {
	recount, err := ask[accounting.Ledger](v, http.MethodPost, "/v1/verify", nil)
	if err != nil {
		return err
	}
	return render(v, "recount", recount)
}
