package httpsim

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/smsgw/smsgw/smpp/text"
)

// An infobipRequest is the body of POST /sms/3/messages, as far as it is simulated.
type infobipRequest struct {
	Messages []infobipMessage `json:"messages"`
	Options  struct {
		IncludeCount bool `json:"includeSmsCountInResponse"`
	} `json:"options"`
}

type infobipMessage struct {
	Sender       string               `json:"sender"`
	Destinations []infobipDestination `json:"destinations"`
	Content      struct {
		Text       string `json:"text"`
		Hex        string `json:"hex"`
		DataCoding byte   `json:"dataCoding"`
		ESMClass   byte   `json:"esmClass"`
	} `json:"content"`
	Options struct {
		Validity struct {
			Amount int    `json:"amount"`
			Unit   string `json:"timeUnit"`
		} `json:"validityPeriod"`
		Flash bool `json:"flash"`
	} `json:"options"`
	Webhooks struct {
		Delivery struct {
			URL          string `json:"url"`
			Intermediate bool   `json:"intermediateReport"`
			Notify       *bool  `json:"notify"`
		} `json:"delivery"`
		ContentType  string `json:"contentType"`
		CallbackData string `json:"callbackData"`
	} `json:"webhooks"`
}

type infobipDestination struct {
	To string `json:"to"`
	ID string `json:"messageId"`
}

// An infobipRequest2 is the body of POST /sms/2/text/advanced.
type infobipRequest2 struct {
	Type     string `json:"type"` // the Node SDK adds it
	Messages []struct {
		From         string               `json:"from"`
		Destinations []infobipDestination `json:"destinations"`
		Text         string               `json:"text"`
		Flash        bool                 `json:"flash"`
		Minutes      int                  `json:"validityPeriod"`
		URL          string               `json:"notifyUrl"`
		ContentType  string               `json:"notifyContentType"`
		Intermediate bool                 `json:"intermediateReport"`
		CallbackData string               `json:"callbackData"`
	} `json:"messages"`
}

// readInfobip refuses a key that it does not know, so that a misspelt one is noticed.
func readInfobip(r *http.Request, version int) (request infobipRequest, err error) {
	if !isJSON(r) {
		return request, errors.New("the content type must be application/json")
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if version == 3 {
		err = decoder.Decode(&request)
		return request, err
	}
	var old infobipRequest2
	err = decoder.Decode(&old)
	for _, o := range old.Messages {
		m := infobipMessage{Sender: o.From, Destinations: o.Destinations}
		m.Content.Text = o.Text
		m.Options.Flash, m.Options.Validity.Amount = o.Flash, o.Minutes
		m.Webhooks.Delivery.URL, m.Webhooks.Delivery.Intermediate = o.URL, o.Intermediate
		m.Webhooks.ContentType, m.Webhooks.CallbackData = o.ContentType, o.CallbackData
		request.Messages = append(request.Messages, m)
	}
	return request, err
}

// messages returns a message for each recipient. Its id is empty unless the request gave one.
func (r *infobipRequest) messages() (messages []*Message, _ error) {
	if len(r.Messages) == 0 {
		return nil, errors.New("messages must not be empty")
	}
	for _, given := range r.Messages {
		if len(given.Destinations) == 0 {
			return nil, errors.New("destinations must not be empty")
		}
		for _, d := range given.Destinations {
			m, err := given.message(d)
			if err != nil {
				return nil, err
			}
			messages = append(messages, m)
		}
	}
	return messages, nil
}

func (given *infobipMessage) message(d infobipDestination) (*Message, error) {
	hooks := given.Webhooks
	m := &Message{
		IDs: []string{d.ID}, From: strings.TrimPrefix(given.Sender, "+"), To: strings.TrimPrefix(d.To, "+"), Flash: given.Options.Flash,
		Reference: hooks.CallbackData, CallbackURL: hooks.Delivery.URL, wantsOpen: hooks.Delivery.Intermediate,
	}
	var unit time.Duration
	switch given.Options.Validity.Unit {
	case "SECONDS":
		unit = time.Second
	case "MINUTES", "":
		unit = time.Minute
	case "HOURS":
		unit = time.Hour
	default:
		return nil, errors.New("timeUnit must be SECONDS, MINUTES or HOURS")
	}
	amount := time.Duration(given.Options.Validity.Amount)
	switch {
	case d.To == "":
		return nil, errors.New("to must not be empty")
	case amount < 0 || amount > 48*time.Hour/unit:
		return nil, errors.New("validityPeriod must be at most 48 hours")
	case len(m.Reference) > 4000:
		return nil, errors.New("callbackData must be at most 4000 characters")
	case m.CallbackURL != "" && !isURL(m.CallbackURL):
		return nil, errors.New("the delivery url is not valid")
	case hooks.ContentType != "" && hooks.ContentType != jsonType:
		return nil, errors.New("the simulator reports only as application/json")
	}
	m.Validity = time.Duration(given.Options.Validity.Amount) * unit
	if hooks.Delivery.Notify != nil && !*hooks.Delivery.Notify {
		m.CallbackURL = ""
	}
	return m, given.readContent(m)
}

func (given *infobipMessage) readContent(m *Message) error {
	c := given.Content
	if (c.Text == "") == (c.Hex == "") {
		return errors.New("content must have either text or hex")
	}
	if c.Text != "" {
		m.setText(c.Text)
		return nil
	}
	for octet := range strings.SplitSeq(c.Hex, " ") {
		decoded, err := hex.DecodeString(octet)
		if err != nil || len(decoded) != 1 {
			return errors.New("hex must be octets with a space between them")
		}
		m.Data = append(m.Data, decoded[0])
	}
	const hasUDH = 0x40
	if c.ESMClass&hasUDH != 0 {
		length := 1 + int(m.Data[0])
		if length > len(m.Data) {
			return errors.New("the UDH is longer than the content")
		}
		m.UDH, m.Data = m.Data[:length], m.Data[length:]
	}
	m.setContent(text.Content{Alphabet: text.AlphabetOf(c.DataCoding, text.GSM), Data: m.Data})
	return nil
}
