package twilioin

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"mime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// maxVerbs bounds one answer.
const maxVerbs = 10

// A verb is an element of a TwiML Response.
type verb struct {
	XMLName        xml.Name
	To             string   `xml:"to,attr"`
	From           string   `xml:"from,attr"`
	StatusCallback string   `xml:"statusCallback,attr"`
	Action         string   `xml:"action,attr"` // the older name of statusCallback
	Text           string   `xml:",chardata"`
	Bodies         []string `xml:"Body"`
	Media          []string `xml:"Media"`
}

// Replies reads an application's answer to the webhook for a handset's message.
// It returns what can be sent, and an error that says what cannot.
func Replies(a *config.Account, inbound *timeline.Message, contentType string, body []byte) (replies []*request.Order, _ error) {
	verbs, err := readVerbs(contentType, body)
	faults := []error{err}
	for _, v := range verbs {
		if o, err := v.order(a, inbound); err != nil {
			faults = append(faults, err)
		} else if o != nil {
			replies = append(replies, o)
		}
	}
	return replies, cmp.Or(faults...)
}

// readVerbs takes plain text for the text of a reply, as Twilio does, but never what is meant as TwiML.
func readVerbs(contentType string, body []byte) ([]verb, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	mediaType, _, _ := mime.ParseMediaType(contentType) // a type that cannot be read is none
	switch {
	case len(body) == 0:
		return nil, nil
	case mediaType == "text/plain" && !bytes.HasPrefix(body, []byte("<?xml")) && !bytes.HasPrefix(body, []byte("<Response")):
		return []verb{{XMLName: xml.Name{Local: "Message"}, Text: string(body)}}, nil
	case body[0] != '<':
		return nil, errors.New("its body is neither TwiML nor of the type text/plain")
	}
	var response struct {
		XMLName xml.Name `xml:"Response"`
		Verbs   []verb   `xml:",any"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&response); err != nil { // its words may quote the text
		return nil, errors.New("its body is not TwiML: well-formed XML with a Response element")
	}
	if len(response.Verbs) > maxVerbs {
		return nil, fmt.Errorf("its TwiML has more than %d verbs", maxVerbs)
	}
	return response.Verbs, nil
}

// order returns nil for a message that has no text.
func (v *verb) order(a *config.Account, inbound *timeline.Message) (*request.Order, error) {
	words := strings.TrimSpace(strings.TrimSpace(v.Text) + strings.Join(v.Bodies, ""))
	switch name := v.XMLName.Local; {
	case name != "Message" && name != "Sms":
		return nil, fmt.Errorf("the TwiML verb %.40s is not supported", name)
	case len(v.Media) > 0:
		return nil, errors.New("a Message with Media is not supported")
	case words == "":
		return nil, nil
	case !utf8.ValidString(words) || utf8.RuneCountInString(words) > twilio.MaxBody:
		return nil, fmt.Errorf("a Message must be at most %d characters of UTF-8", twilio.MaxBody)
	}
	o, refused := request.Reader{Account: a, Now: time.Now()}.Read(&request.Draft{
		From: cmp.Or(v.From, number.Typed(inbound.To)), To: request.Recipients{cmp.Or(v.To, number.Typed(inbound.From))},
		Text: words, Escalation: "none",
	})
	if refused == nil {
		refused = useCallback(o, a, cmp.Or(v.StatusCallback, v.Action))
	}
	if refused != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(parameterOf(refused.Field), "Message"), refused)
	}
	if v.From == "" {
		number.KeepType(&o.Message.From, inbound.To)
	}
	if v.To == "" {
		number.KeepType(&o.To[0], inbound.From)
	}
	return o, nil
}
