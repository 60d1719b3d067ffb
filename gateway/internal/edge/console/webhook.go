package console

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/customer"
)

type webhookPage struct {
	customer.Webhook
	Faults faults
}

// Takes reports whether a kind of event goes to the webhook.
func (p webhookPage) Takes(event string) bool { return slices.Contains(p.Events, event) }

func webhookForm(v *visit) error {
	w, err := get[customer.Webhook](v, v.accountRoute("/webhook"), nil)
	if err != nil {
		return err
	}
	return render(v, "webhook", webhookPage{Webhook: w})
}

// setWebhook shows a new signing secret in its own answer, so that it is in no address and no session.
func setWebhook(v *visit) error {
	wanted := customer.WebhookRequest{URL: v.Param("url"), Events: append([]string{}, v.r.PostForm["events"]...), NewSecret: v.Param("new_secret") != ""}
	w, err := ask[customer.Webhook](v, http.MethodPut, v.accountRoute("/webhook"), must(json.Marshal(wanted)))
	if err == nil && w.Secret == "" {
		return v.done(v.Path(), "The webhook is saved, and in force.")
	} else if err == nil {
		return render(v, "webhook", webhookPage{Webhook: w})
	}
	status, all, err := faultsOf(err)
	if err != nil {
		return err
	}
	if w, err = get[customer.Webhook](v, v.accountRoute("/webhook"), nil); err != nil {
		return err
	}
	w.Events = wanted.Events
	return renderAs(v, status, "webhook", webhookPage{Webhook: w, Faults: all.at("url", "events")})
}

func confirmRemoveWebhook(v *visit) error {
	return v.confirm(confirmation{
		Question: "Remove the webhook?", Verb: "Remove", Back: v.parentPath(), ForAccounts: true,
		Effect: "Outcomes are no longer sent to it, and inbound messages go to the account's SMPP binds.",
	})
}

func removeWebhook(v *visit) error {
	if _, err := ask[struct{}](v, http.MethodDelete, v.accountRoute("/webhook"), nil); err != nil {
		return err
	}
	return v.done(v.parentPath(), "The webhook is removed.")
}
