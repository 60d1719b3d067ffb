package compat

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// arguments are all that Jasmin takes, each with the form of its value.
var arguments = func() map[string]*regexp.Regexp {
	compiled := make(map[string]*regexp.Regexp)
	for name, form := range map[string]string{
		"username": `.+`, "password": `.+`, "to": `\+?\d+`, "from": `.*`, "content": `.*`, "hex-content": `([[:xdigit:]]{2})*`,
		"coding": `\d|10|13|14`, "priority": `[0-3]`, "sdt": `\d{15}[-+R]`, "validity-period": `\d+`, "tags": `[-a-zA-Z0-9,]{0,255}`,
		"dlr": `yes|no`, "dlr-url": `https?://.*`, "dlr-level": `[1-3]`, "dlr-method": `(?i:get|post)`, "custom_tlvs": `.*`,
	} {
		compiled[name] = regexp.MustCompile(`(?s)^(?:` + form + `)$`)
	}
	return compiled
}()

var argumentNames = slices.Collect(maps.Keys(arguments))

func jasminError(status int, reason string) answer { return answer{status, `Error "` + reason + `"`} }

func (e *Edge) jasmin(r *http.Request, body []byte) answer {
	f, err := jasminFields(r, body)
	if err == nil {
		err = f.checkArguments()
	}
	if err != nil {
		return jasminError(http.StatusBadRequest, err.Error())
	}
	reader, err := e.login(r, f["username"], f["password"], apikey.Send)
	if err != nil {
		return jasminError(http.StatusForbidden, "Authentication failure for username:"+f["username"])
	}
	o, err := f.jasminOrder(reader)
	if err != nil {
		return jasminError(http.StatusBadRequest, err.Error())
	}
	o.Message.Node = reader.Pin
	ticket, err := e.Engine.Intake.Send(r.Context(), o, nil)
	refused, isRefusal := errors.AsType[*refusal.Refusal](err)
	switch {
	case err == nil && ticket.Refused > 0:
		return unauthorized(f["username"], ticket.Refusal.Reason)
	case err == nil:
		return answer{http.StatusOK, `Success "` + UUID(ticket.IDs[0], 0) + `"`}
	case !isRefusal || refused.Code == refusal.BacklogFull || refused.Code == refusal.Unavailable:
		return jasminError(http.StatusInternalServerError, "Cannot send submit_sm, check SMPPClientManagerPB log file for details")
	case refused.Code == refusal.RateExceeded:
		return jasminError(http.StatusForbidden, "User throughput exceeded")
	case refused.Code == refusal.CapReached, refused.Code == refusal.NoCredit:
		return jasminError(http.StatusForbidden, "Cannot charge submit_sm, check RouterPB log file for details")
	case refused.Code == refusal.NoRoute, refused.Code == refusal.InvalidRecipient:
		return jasminError(http.StatusPreconditionFailed, "No route found")
	default:
		return unauthorized(f["username"], refused.Reason)
	}
}

func unauthorized(user, reason string) answer {
	return jasminError(http.StatusBadRequest, notAuthorized(user, reason))
}

func notAuthorized(user, reason string) string {
	return fmt.Sprintf("Authorization failed for user [%s] (%s).", user, reason)
}

// A complaint is an error in Jasmin's words, which are whole sentences.
type complaint string

func (c complaint) Error() string { return string(c) }

func jasminFields(r *http.Request, body []byte) (fields, error) {
	f := make(fields).readQuery(r.URL.RawQuery)
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case len(body) == 0:
	case kind == "application/json":
		var object map[string]json.RawMessage
		if json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &object) != nil {
			return nil, complaint("The body is not a JSON object.")
		}
		for name, value := range object {
			f[name] = scalar(value)
		}
		// JSON cannot hold the octets of these codings, so its content is text.
		if alphabet, ok := map[string]text.Alphabet{"3": text.Latin1, "8": text.UCS2}[f["coding"]]; ok && object["content"] != nil {
			data, fits := text.Encode(alphabet, f["content"])
			if !fits {
				return nil, f.invalid("coding")
			}
			f["content"] = string(data)
		}
	default:
		f.readQuery(string(body))
	}
	return f, nil
}

// scalar returns a JSON string's text, and any other value as it is written.
func scalar(value json.RawMessage) (s string) {
	if json.Unmarshal(value, &s) != nil {
		return string(value)
	}
	return s
}

func (f fields) invalid(name string) error {
	return complaint(fmt.Sprintf("Argument [%s] has an invalid value: [%.200s].", name, f[name]))
}

// checkNamed checks the form of each argument, and that those of a route are there and no others.
func (f fields) checkNamed(mandatory, optional []string) error {
	if len(f) == 0 {
		return complaint("Mandatory arguments not found, please refer to the HTTPAPI specifications.")
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if !slices.Contains(mandatory, name) && !slices.Contains(optional, name) {
			return complaint(fmt.Sprintf("Argument [%.200s] is unknown.", name))
		} else if !arguments[name].MatchString(f[name]) {
			return f.invalid(name)
		}
	}
	for _, name := range mandatory {
		if !f.has(name) {
			return complaint("Mandatory argument [" + name + "] is not found.")
		}
	}
	if f.has("content") && f.has("hex-content") {
		return complaint("content and hex-content cannot be used both in same request.")
	}
	return nil
}

func (f fields) checkArguments() error {
	err := f.checkNamed([]string{"to", "username", "password"}, argumentNames)
	if err == nil && !f.has("content") && !f.has("hex-content") {
		return complaint("content or hex-content not present.")
	}
	return err
}

func (f fields) jasminOrder(r request.Reader) (*request.Order, error) {
	o := new(request.Order)
	m := &o.Message
	m.Account = r.Account.Name
	m.ClientReference = f["tags"]
	m.Priority = byte(max(f.number("priority"), 0))
	if refused := o.ReadAddresses(r.Account, cmp.Or(f["from"], r.Account.Sender), []string{f["to"]}); refused != nil {
		return nil, f.invalid(strings.TrimSuffix(refused.Field, "[0]"))
	}
	coding := byte(max(f.number("coding"), 0))
	source := "content"
	data := []byte(f["content"])
	if f.has("hex-content") {
		source = "hex-content"
		data, _ = hex.DecodeString(f[source]) // its form was checked
	}
	c := text.Content{Alphabet: text.AlphabetOf(coding, text.GSM), Coding: coding, Data: data}
	if coding == 0 && source == "content" {
		c = text.New(timeline.Readable(f[source]))
	}
	m.Content = content.Stored(c)
	if (c.Alphabet == text.UCS2 && len(c.Data)%2 != 0) || content.CountParts(m) != nil {
		return nil, f.invalid(source)
	}
	sendAt, err := smpp.ParseTime(f["sdt"], r.Now)
	refused := request.SetTimes(m, sendAt, after(r.Now, f.number("validity-period")), r.Now)
	if err != nil || (refused != nil && refused.Code == refusal.InvalidSchedule) {
		return nil, f.invalid("sdt")
	} else if refused != nil {
		return nil, f.invalid("validity-period")
	}
	if tlvs, ok := customTLVs(f["custom_tlvs"], r.Account.Sendsms.TLVs); !ok || !setTLVs(m, tlvs) {
		return nil, f.invalid("custom_tlvs")
	}
	o.Ask, _ = r.Policy("", m.SendAt) // the account's own policy exists
	return o, f.readJasminCallback(m, r)
}

func (f fields) readJasminCallback(m *timeline.Envelope, r request.Reader) error {
	if !f.has("dlr-url") {
		useWebhook(m, r.Account)
		return nil
	}
	var refused *refusal.Refusal
	if m.Hook, refused = request.Callback(r.Account, timeline.JasminHook, f["dlr-url"]); refused != nil {
		return fmt.Errorf("%w (%w)", f.invalid("dlr-url"), refused)
	}
	m.Hook.Detail = Detail{Method: strings.ToUpper(f["dlr-method"])}.String()
	level := max(f.number("dlr-level"), 1)
	if level != 2 {
		m.Wishes = timeline.WantSent | timeline.WantRefusal
	}
	if level != 1 {
		m.Wishes |= timeline.WantSuccess | timeline.WantFailure | timeline.WantIntermediate
	}
	return nil
}
