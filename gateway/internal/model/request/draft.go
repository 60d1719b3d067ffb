// Package request reads requests to send that are written in text, as over HTTP,
// and turns them into checked orders. It has no state and does no I/O.
//
// Follow-ups are kept as drafts, in JSON, until their deadline. So that JSON is
// a stored format as well as the API: fields may be added, but not changed.
package request

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

// Draft is the body of POST /v1/messages.
type Draft struct {
	From  string     `json:"from,omitempty" doc:"A number, or a name of up to 11 characters. The default is the account's sender."`
	To    Recipients `json:"to"`
	Text  string     `json:"text" doc:"It goes in the GSM alphabet if that holds it, and otherwise in UCS-2."`
	Flash bool       `json:"flash,omitempty" doc:"Show it at once, without storing it on the handset."`
	TLVs  []TLV      `json:"tlvs,omitempty" maxItems:"15" doc:"Optional parameters of SMPP for the carrier, such as India's DLT ids. A follow-up has only its own."`

	SendAt   string `json:"send_at,omitempty" format:"date-time" doc:"Hold it until this time."`
	Validity string `json:"validity,omitempty" example:"10m" doc:"How long it may take, from send_at or now; or the time until which it may."`
	Priority int    `json:"priority,omitempty" minimum:"0" maximum:"3"`
	Carrier  string `json:"carrier,omitempty" doc:"The carrier, if the account may choose one."`
	Node     string `json:"node,omitempty" maxLength:"64" doc:"The node of the cluster that must send it, if the account may choose one."`

	Reference   string `json:"reference,omitempty" maxLength:"255" doc:"Your own reference. It can be searched, and comes back in webhooks."`
	CallbackURL string `json:"callback_url,omitempty" maxLength:"4096" doc:"Gets this request's webhooks, in place of the account's URL."`

	ReplyCode         bool     `json:"reply_code,omitempty" doc:"Replace {code} in the text with four digits that a reply may quote."`
	RespondBy         string   `json:"respond_by,omitempty" example:"10m" doc:"How long the recipients have to answer, from send_at or now; or the time by which they must."`
	Accept            []string `json:"accept,omitempty" doc:"The words that answer. The default is any reply that does not decline."`
	Decline           []string `json:"decline,omitempty" doc:"The words that decline."`
	FirstToAccept     bool     `json:"first_to_accept,omitempty" doc:"The first recipient to accept takes it, and the group ends as taken."`
	TextToOthers      string   `json:"text_to_others,omitempty" doc:"With first_to_accept: what the other recipients are then sent. {taker} stands for who took it."`
	OnNoResponse      []Draft  `json:"on_no_response,omitempty" doc:"Sent if nobody answers."`
	OnPartialResponse []Draft  `json:"on_partial_response,omitempty" doc:"Sent if some answer, but not all."`
	Escalation        string   `json:"escalation,omitempty" doc:"A policy from the configuration in place of respond_by, or none to turn the account's off."`
}

// Recipients are numbers as typed. In JSON, one may stand without a list.
type Recipients []string

var errRecipients = errors.New(`give a number in quotes, or a list of them, as in "to": ["+44 7700 900123"]`)

// UnmarshalJSON reads a string or a list of strings.
func (r *Recipients) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*r = make(Recipients, 1)
		return json.Unmarshal(data, &(*r)[0])
	}
	if json.Unmarshal(data, (*[]string)(r)) != nil {
		return errRecipients
	}
	return nil
}

// Schema describes the type for OpenAPI.
func (Recipients) Schema(huma.Registry) *huma.Schema {
	one := &huma.Schema{Type: huma.TypeString}
	return &huma.Schema{
		Description: "One number or a list, as typed.",
		OneOf:       []*huma.Schema{one, {Type: huma.TypeArray, Items: one, MinItems: new(1), MaxItems: new(MaxRecipients)}},
	}
}

// formStart tells a form by its content, since curl labels JSON as one too: a field's name, or the first boundary of a multipart form.
var formStart = regexp.MustCompile(`^\s*([\w%][\w%.+\[\]-]{0,63}=|--)`)

// Parse reads a JSON body strictly: an unknown field is a mistake that must not pass in silence.
func Parse[Body any](body []byte) (*Body, *refusal.Refusal) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if formStart.Match(body) {
		return nil, invalid("", "it is form-encoded; send a JSON object, with Content-Type: application/json")
	}
	if !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0 {
		return nil, invalid("", "it is not UTF-8; save or send it as that")
	}
	if objects(body) > 1+config.MaxFollowUps { // each would take far more memory than its two brackets
		return nil, invalid("", fmt.Sprintf("it has more than %d follow-ups and TLVs", config.MaxFollowUps))
	}
	parsed := new(Body)
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(parsed)
	if err == nil {
		if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return nil, invalid("", "something follows the JSON object; send one")
		}
		return parsed, nil
	}
	if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return nil, invalid(strings.Trim(name[:min(len(name), 80)], `"`), "there is no such field; /openapi.json lists them")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kinds := map[reflect.Kind]string{reflect.String: "text in quotes", reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.Slice: "a list", reflect.Struct: "an object"}
		return nil, invalid(wrong.Field, "it must be "+kinds[wrong.Type.Kind()])
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, invalid("", fmt.Sprintf("it is not JSON: %v, at byte %d", err, syntax.Offset))
	}
	if errors.Is(err, errTag) {
		return nil, invalid("tlvs", err.Error())
	}
	if errors.Is(err, errRecipients) {
		return nil, invalid("to", err.Error())
	}
	return nil, invalid("", "it ends too early; send a whole JSON object")
}

// objects counts the objects in JSON.
func objects(body []byte) (n int) {
	for i, quoted := 0, false; i < len(body); i++ {
		switch {
		case body[i] == '\\':
			i++
		case body[i] == '"':
			quoted = !quoted
		case body[i] == '{' && !quoted:
			n++
		}
	}
	return n
}

// Digest tells one request from another, however each was laid out.
func (d *Draft) Digest() uint64 {
	canonical, _ := json.Marshal(d) // it has only strings, numbers and lists
	sum := sha256.Sum256(canonical)
	return binary.BigEndian.Uint64(sum[:])
}

func invalid(field, reason string) *refusal.Refusal {
	return &refusal.Refusal{Code: refusal.InvalidRequest, Field: field, Reason: reason}
}
