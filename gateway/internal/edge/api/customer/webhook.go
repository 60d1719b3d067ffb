package customer

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// maxWebhookBody is room for the longest URL, with every character escaped.
const maxWebhookBody = 32 << 10

// Webhook is where an account is told of its messages.
type Webhook struct {
	URL       string   `json:"url,omitempty" doc:"Its scheme and host. Stars stand for the rest, which may hold a secret."`
	Events    []string `json:"events" nullable:"false" doc:"The kinds of event that go to it, or would."`
	AllEvents []string `json:"all_events" nullable:"false" doc:"The kinds that there are."`
	Allow     []string `json:"callback_allow" nullable:"false" doc:"Where the URL may lead."`
	ReadOnly  bool     `json:"read_only" doc:"The account is in the configuration file, so its webhook can be changed only there."`
	HasSecret bool     `json:"has_secret"`
	Secret    string   `json:"secret,omitempty" doc:"The key that signs the calls. It is given only in the answer that makes it."`
}

// WebhookRequest changes a webhook. What is left out stays.
type WebhookRequest struct {
	URL       string   `json:"url,omitempty" maxLength:"4096"`
	Events    []string `json:"events,omitzero"`
	NewSecret bool     `json:"new_secret,omitempty" doc:"Make a new secret. Calls are then signed with it and with the one before. The first is made unasked."`
}

type webhookInput struct {
	NameParameter
	RawBody []byte
}

func (rt *Routes) registerWebhook(api huma.API) {
	const path = "/v1/accounts/{name}/webhook"
	huma.Register(api, huma.Operation{OperationID: "get-webhook", Method: http.MethodGet, Path: path, Summary: "Get an account's webhook"}, rt.getWebhook)
	huma.Register(api, huma.Operation{
		OperationID: "set-webhook", Method: http.MethodPut, Path: path, Summary: "Set an account's webhook, within its callback_allow",
		MaxBodyBytes: maxWebhookBody, SkipValidateBody: true,
	}, rt.setWebhook)
	schema := api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[WebhookRequest](), true, "")
	api.OpenAPI().Paths[path].Put.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: schema}}
	huma.Register(api, huma.Operation{OperationID: "remove-webhook", Method: http.MethodDelete, Path: path, Summary: "Remove an account's webhook"}, rt.removeWebhook)
}

// A versioned account is its settings, and the version that they are.
type versioned struct {
	*config.Account
	etag string // empty for an account of the file
}

func (rt *Routes) versioned(ctx context.Context, name string) (versioned, error) {
	s := rt.Engine.Settings()
	a, err := account(ctx, s, name)
	if err != nil {
		return versioned{}, err
	}
	v := versioned{Account: a.Config}
	view, err := s.Objects.Find(objects.ID{Kind: config.AccountKind, Name: name})
	if err == nil && view.Revision != nil {
		v.etag, err = view.Tag(nil)
	}
	if err != nil {
		return v, problem.Internal(ctx, rt.Log, err)
	}
	return v, nil
}

func (a versioned) webhook() Webhook {
	w := Webhook{Events: []string{}, AllEvents: config.WebhookEvents(), Allow: []string{}, ReadOnly: a.etag == "", HasSecret: a.WebhookSecret != ""}
	if a.Webhook != "" {
		shown, _ := config.Keys{"webhook": string(a.Webhook)}.Shown(config.AccountKind)
		w.URL, _ = shown["webhook"].(string)
	}
	withURL := config.Exchange{Webhook: "any", WebhookEvents: a.WebhookEvents}
	for _, kind := range w.AllEvents {
		if withURL.Hooks(kind) {
			w.Events = append(w.Events, kind)
		}
	}
	for _, reach := range a.CallbackAllow {
		w.Allow = append(w.Allow, reach.Text())
	}
	return w
}

func (rt *Routes) getWebhook(ctx context.Context, in *NameParameter) (*endpoint.Output[Webhook], error) {
	a, err := rt.versioned(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	return &endpoint.Output[Webhook]{Body: a.webhook()}, nil
}

// changeable returns an account whose webhook the caller may change.
func (rt *Routes) changeable(ctx context.Context, name string) (versioned, error) {
	if err := access.RequireAccountOrAdmin(ctx, name); err != nil {
		return versioned{}, err
	}
	a, err := rt.versioned(ctx, name)
	if err == nil && a.etag == "" {
		err = huma.Error409Conflict("this account is in the gateway's configuration file, so only an operator can change its webhook, there")
	}
	return a, err
}

func (rt *Routes) setWebhook(ctx context.Context, in *webhookInput) (*endpoint.Output[Webhook], error) {
	a, err := rt.changeable(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	wanted, refused := request.Parse[WebhookRequest](in.RawBody)
	if refused != nil {
		return nil, problem.FromRefusal(refused)
	}
	patch, err := a.patchFor(wanted)
	if err != nil {
		return nil, err
	}
	var secret string
	if wanted.NewSecret || a.WebhookSecret == "" {
		secret = newSecret()
		patch["webhook_secret"] = secret
		patch["webhook_previous_secret"] = string(a.WebhookSecret)
	}
	if err := rt.change(ctx, a, patch); err != nil {
		return nil, err
	}
	out, err := rt.getWebhook(ctx, &in.NameParameter)
	if err == nil {
		out.Body.Secret = secret
	}
	return out, err
}

// patchFor returns the keys that a request changes. A URL that is set here is held to callback_allow whenever it is called.
func (a versioned) patchFor(wanted *WebhookRequest) (config.Keys, error) {
	patch := make(config.Keys)
	url := strings.TrimSpace(wanted.URL)
	if stays := a.Webhook != "" && (url == "" || url == a.webhook().URL); !stays {
		if strings.Contains(url, "********") {
			return nil, problem.Invalid("body.url", "the stars stand for what is not shown; give the whole URL")
		}
		if _, refused := request.Callback(a.Account, timeline.Webhook, url); refused != nil {
			return nil, problem.Invalid("body.url", refused.Reason)
		}
		patch["webhook"] = url
		patch["webhook_restricted"] = true
	}
	if wanted.Events == nil {
		return patch, nil
	}
	known := config.WebhookEvents()
	var events []any
	for _, kind := range known {
		if slices.Contains(wanted.Events, kind) {
			events = append(events, kind)
		}
	}
	if events == nil || slices.ContainsFunc(wanted.Events, func(kind string) bool { return !slices.Contains(known, kind) }) {
		return nil, problem.Invalid("body.events", "choose one or more of "+strings.Join(known, ", "))
	}
	patch["webhook_events"] = events
	return patch, nil
}

func newSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// removeWebhook keeps the secret, which also signs the calls to a request's own callback_url.
func (rt *Routes) removeWebhook(ctx context.Context, in *NameParameter) (*struct{}, error) {
	a, err := rt.changeable(ctx, in.Name)
	if err != nil || a.Webhook == "" {
		return nil, err
	}
	return nil, rt.change(ctx, a, config.Keys{"webhook": nil, "webhook_restricted": nil})
}

// change stores a patch as any change of the settings is stored: checked, audited and with a revision.
func (rt *Routes) change(ctx context.Context, a versioned, patch config.Keys) error {
	if !rt.changes.allow(a.Name) {
		return huma.ErrorWithHeaders(huma.Error429TooManyRequests("the webhook has been changed too often; wait a minute"), http.Header{"Retry-After": {"60"}})
	}
	by := "account " + a.Name
	if operator := access.User(ctx).Operator; operator != nil {
		by = operator.Name
	}
	id := objects.ID{Kind: config.AccountKind, Name: a.Name}
	_, _, err := rt.Editor.Apply(ctx, objects.Change{ID: id, Keys: patch, Patch: true, IfMatch: a.etag, By: by})
	if refused, ok := errors.AsType[huma.StatusError](err); ok && refused.GetStatus() == http.StatusUnprocessableEntity {
		// The patch was checked, so the fault is in another key, which is not the account's to see.
		return problem.Internal(ctx, rt.Log, fmt.Errorf("changing the webhook of %v: %w", id, err))
	}
	return err
}
