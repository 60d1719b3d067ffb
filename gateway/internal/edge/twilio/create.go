package twilio

import (
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxCallback = 4000   // characters of a StatusCallback
	maxValidity = 36_000 // seconds
)

// Create is a request for a new SMS. Its numbers are as they were typed.
type Create struct {
	To, From       string
	ServiceSID     string
	Body           string
	StatusCallback string
	Validity       time.Duration // zero if none was given
	SendAt         time.Time     // zero unless it is scheduled
}

// ReadCreate reads the form of a POST to [MessagesPath]. Like Twilio, it ignores fields that it does not know.
// It refuses those that ask for more than an SMS, since to ignore one would send something else than was meant.
func ReadCreate(form url.Values) (Create, *Error) {
	c := Create{
		To: form.Get("To"), From: form.Get("From"), ServiceSID: form.Get("MessagingServiceSid"),
		Body: form.Get("Body"), StatusCallback: form.Get("StatusCallback"),
	}
	if err := checkOnlySMS(form); err != nil {
		return c, err
	}
	if len(form["To"]) > 1 {
		return c, Errorf(InvalidTo, "A message has one 'To' number; make a request for each.")
	}
	if err := c.check(); err != nil {
		return c, err
	}
	if given := form.Get("ValidityPeriod"); given != "" {
		seconds, err := strconv.Atoi(given)
		if err != nil || seconds < 1 || seconds > maxValidity {
			return c, Errorf(InvalidValidity, "ValidityPeriod must be a number of seconds from 1 to %d.", maxValidity)
		}
		c.Validity = time.Duration(seconds) * time.Second
	}
	var err *Error
	c.SendAt, err = readSchedule(form.Get("ScheduleType"), form.Get("SendAt"))
	return c, err
}

func (c *Create) check() *Error {
	switch {
	case strings.TrimSpace(c.To) == "":
		return Errorf(ToRequired, "A 'To' phone number is required.")
	case strings.TrimSpace(c.From) == "" && c.ServiceSID == "":
		return Errorf(FromRequired, "A 'From' or 'MessagingServiceSid' parameter is required.")
	case c.To[0] == '+' && len(c.To) < len("+6834002"): // as short as an international number gets
		return Errorf(InvalidTo, "The 'To' number %s is not a valid phone number.", c.To)
	case c.To == c.From:
		return Errorf(SameNumbers, "'To' and 'From' cannot be the same.")
	case c.Body == "":
		return Errorf(BodyRequired, "Message body is required.")
	case !utf8.ValidString(c.Body):
		return Errorf(InvalidParameter, "Body is not UTF-8.")
	case utf8.RuneCountInString(c.Body) > MaxBody:
		return Errorf(BodyTooLong, "The message body exceeds the %d character limit.", MaxBody)
	case c.ServiceSID != "" && !IsSID("MG", c.ServiceSID):
		return Errorf(InvalidService, "MessagingServiceSid must be MG and 32 hexadecimal digits.")
	case c.StatusCallback != "" && !isCallback(c.StatusCallback):
		return Errorf(InvalidCallback, "StatusCallback must be an http or https URL of at most %d characters.", maxCallback)
	}
	return nil
}

func isCallback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && len(address) <= maxCallback && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func checkOnlySMS(form url.Values) *Error {
	if form.Get("MediaUrl") != "" {
		return Errorf(InvalidMedia, "MediaUrl is not supported: this gateway sends SMS, and no media.")
	}
	for _, name := range []string{"ContentSid", "ApplicationSid", "PersistentAction"} {
		if form.Get(name) != "" {
			return Errorf(InvalidParameter, "%s is not supported by this gateway.", name)
		}
	}
	for _, field := range []struct{ name, value string }{
		{"SendAsMms", "true"}, {"ShortenUrls", "true"}, {"ContentRetention", "discard"}, {"AddressRetention", "obfuscate"},
	} {
		if strings.EqualFold(form.Get(field.name), field.value) {
			return Errorf(InvalidParameter, "%s=%s is not supported by this gateway.", field.name, field.value)
		}
	}
	for _, channel := range []string{"whatsapp:", "messenger:", "rcs:"} {
		if strings.HasPrefix(form.Get("To"), channel) {
			return Errorf(InvalidTo, "A 'To' that begins with %q is not supported: this gateway sends only SMS.", channel)
		}
		if strings.HasPrefix(form.Get("From"), channel) {
			return Errorf(InvalidFrom, "A 'From' that begins with %q is not supported: this gateway sends only SMS.", channel)
		}
	}
	return nil
}

func readSchedule(kind, sendAt string) (time.Time, *Error) {
	switch {
	case kind == "" && sendAt == "":
		return time.Time{}, nil
	case kind != "fixed":
		return time.Time{}, Errorf(InvalidParameter, "ScheduleType must be 'fixed' to schedule a message with SendAt.")
	case sendAt == "":
		return time.Time{}, Errorf(SendAtRequired, "SendAt is required with ScheduleType.")
	}
	at, ok := ParseTime(sendAt)
	if !ok || at.IsZero() {
		return at, Errorf(SendAtOutOfRange, "SendAt must be a time in ISO 8601, such as 2027-01-15T08:00:00Z.")
	}
	return at, nil
}

// ParseTime reads a time in the forms of ISO 8601 that the SDKs write. One without a zone is in UTC.
func ParseTime(s string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
