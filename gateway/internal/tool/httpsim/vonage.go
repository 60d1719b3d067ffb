package httpsim

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/smsgw/smsgw/smpp/text"
)

const (
	vonagePrice   = "0.03330000"
	vonageNetwork = "23410"
	vonageMaxText = 3200 // characters
	vonageMaxRef  = 100  // characters of a callback or a client-ref
)

// vonage plays Vonage's SMS API. It answers 200 also when it refuses, and gives an id and a receipt for each part.
type vonage struct{ *Supplier }

// A vonageEntry is the answer for one part. Every value is a string.
type vonageEntry struct {
	Status    string `json:"status"`
	ErrorText string `json:"error-text,omitempty"`
	ID        string `json:"message-id,omitempty"`
	To        string `json:"to,omitempty"`
	Price     string `json:"message-price,omitempty"`
	Balance   string `json:"remaining-balance,omitempty"`
	Network   string `json:"network,omitempty"`
	ClientRef string `json:"client-ref,omitempty"`
}

func vonageError(status int, words string) *vonageEntry {
	return &vonageEntry{Status: strconv.Itoa(status), ErrorText: words}
}

func newVonage(s *Supplier) (dialect, error) {
	if method := s.options.SignatureMethod; method != "" && method != "md5hash" && vonageHash(method) == nil {
		return nil, fmt.Errorf("the signature method %q is not one of md5hash, md5, sha1, sha256 and sha512", method)
	}
	if format := s.options.CallbackFormat; !slices.Contains([]string{"", "get", "form", "json"}, format) {
		return nil, fmt.Errorf("the callback format %q is not one of get, form and json", format)
	}
	return vonage{s}, nil
}

func (v vonage) route(mux *http.ServeMux) { mux.HandleFunc("POST /sms/json", v.send) }

func (v vonage) send(w http.ResponseWriter, r *http.Request) {
	m, invalid := v.read(r)
	if invalid != nil {
		v.invalid.Add(1)
		answerVonage(w, []vonageEntry{*invalid})
		return
	}
	for range m.Parts {
		m.IDs = append(m.IDs, v.newPartID())
	}
	fate := v.submit(w, m)
	if fate.Refusal == Unavailable {
		http.Error(w, "Service Unavailable", http.StatusServiceUnavailable)
		return
	}
	entries := make([]vonageEntry, m.Parts)
	for i, id := range m.IDs {
		entries[i] = vonageEntry{Status: "0", ID: id, To: m.To, Price: vonagePrice, Balance: "100.00000000", Network: vonageNetwork, ClientRef: m.Reference}
		if fate.Refusal != 0 && i >= min(fate.TakeParts, m.Parts-1) {
			entries[i] = *vonageRefusal(fate.Refusal)
		}
	}
	answerVonage(w, entries)
}

func (v vonage) newPartID() string { return strings.ToUpper(v.newID()) }

func answerVonage(w http.ResponseWriter, entries []vonageEntry) {
	writeJSON(w, http.StatusOK, struct {
		Count    string        `json:"message-count"`
		Messages []vonageEntry `json:"messages"`
	}{strconv.Itoa(len(entries)), entries})
}

func vonageRefusal(r Refusal) *vonageEntry {
	switch r {
	case BadNumber:
		return vonageError(6, "Unroutable message - rejected")
	case OptedOut:
		return vonageError(7, "Number barred")
	case BadSender:
		return vonageError(15, "Illegal Sender Address - rejected")
	case Throttled:
		return vonageError(1, "Throughput Rate Exceeded")
	case NoFunds:
		return vonageError(9, "Quota Exceeded - rejected")
	}
	return vonageError(5, "Internal Error")
}

func (v vonage) read(r *http.Request) (*Message, *vonageEntry) {
	f, err := readFields(r)
	if err != nil {
		return nil, vonageError(3, "The request cannot be read: "+err.Error())
	}
	key, secret, isBasic := r.BasicAuth()
	if !isBasic {
		key = f.Get("api_key")
		secret = f.Get("api_secret")
	}
	m := &Message{From: f.Get("from"), To: f.Get("to"), Reference: f.Get("client-ref"), CallbackURL: f.Get("callback"), user: key}
	class := f.Get("message-class")
	switch {
	case key == "":
		return nil, vonageError(2, "Missing api_key")
	case !v.admits(key, secret):
		return nil, vonageError(4, "Bad Credentials")
	case m.To == "":
		return nil, vonageError(2, "Missing to param")
	case m.From == "":
		return nil, vonageError(2, "Missing from param")
	case !isNumber(m.To, 7):
		return nil, vonageError(3, "to address is not 7 to 15 digits")
	case !isSender(m.From):
		return nil, vonageError(15, "Illegal Sender Address - rejected")
	case len(m.Reference) > vonageMaxRef:
		return nil, vonageError(3, "client-ref is too long")
	case m.CallbackURL != "" && (!isURL(m.CallbackURL) || len(m.CallbackURL) > vonageMaxRef):
		return nil, vonageError(23, "Invalid callback url")
	case !slices.Contains([]string{"", "0", "1", "2", "3"}, class):
		return nil, vonageError(20, "Invalid message-class")
	}
	m.Flash = class == "0"
	if wanted := f.Get("status-report-req"); wanted == "false" || wanted == "0" {
		m.CallbackURL = ""
	}
	if f.Has("ttl") {
		ttl, err := strconv.Atoi(f.Get("ttl"))
		if err != nil || ttl < 20_000 || ttl > 604_800_000 {
			return nil, vonageError(16, "Invalid ttl")
		}
		m.Validity = time.Duration(ttl) * time.Millisecond
	}
	return m, readVonageContent(m, f)
}

func readVonageContent(m *Message, f url.Values) *vonageEntry {
	kind := cmp.Or(f.Get("type"), "text")
	words := f.Get("text")
	switch {
	case kind == "binary":
		return readVonageBinary(m, f)
	case kind != "text" && kind != "unicode":
		return vonageError(3, "Invalid type")
	case words == "":
		return vonageError(2, "Missing Message Text")
	case !utf8.ValidString(words):
		return vonageError(3, "text is not UTF-8")
	case utf8.RuneCountInString(words) > vonageMaxText:
		return vonageError(12, "Message too long")
	case kind == "unicode":
		m.setContent(text.New(words).AsUCS2())
	default:
		m.setContent(asGSM(words))
	}
	return nil
}

func readVonageBinary(m *Message, f url.Values) *vonageEntry {
	var dataErr, udhErr error
	m.Data, dataErr = hex.DecodeString(f.Get("body"))
	m.UDH, udhErr = hex.DecodeString(f.Get("udh"))
	m.Parts = 1
	switch {
	case dataErr != nil || udhErr != nil:
		return vonageError(3, "body and udh must be hexadecimal")
	case len(m.Data) == 0:
		return vonageError(2, "Missing body")
	case len(m.Data)+len(m.UDH) > 140:
		return vonageError(12, "Message too long")
	}
	return nil
}
