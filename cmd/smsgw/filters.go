package main

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

// filterFlags are shared by the commands that select messages.
type filterFlags struct {
	Text      string `help:"Words that the text must all have."`
	To        string `help:"The recipient, as typed."`
	From      string `help:"The sender, as typed."`
	CarrierID string `help:"The id that the carrier gave."`
	Reference string `help:"The application's own reference."`
	State     string `help:"One state or several, such as queued, failed or expired,unknown."`
	Error     string `help:"The carrier's error code."`
	Code      string `help:"The code of a refusal, such as opted_out or cap_reached."`
	Direction string `placeholder:"outbound|inbound|receipt" help:"One kind of record."`
	Account   string `help:"An account's name."`
	Carrier   string `help:"The carrier that has it, or that it waits for."`
	Group     string `help:"The group of one request."`
	ReplyTo   string `help:"The id of a message, for its replies."`
	Since     string `help:"Accepted from this time on: 2h, 3d, 09:14, 2027-01-05 or 2027-01-05 09:14."`
	Until     string `help:"Accepted before this time."`
}

func (f *filterFlags) query() (url.Values, error) {
	query := url.Values{
		"to": {f.To}, "from": {f.From}, "carrier_id": {f.CarrierID}, "reference": {f.Reference}, "state": {f.State}, "error": {f.Error},
		"direction": {f.Direction}, "account": {f.Account}, "carrier": {f.Carrier}, "group": {f.Group}, "reply_to": {f.ReplyTo},
		"code": {f.Code}, "text": {f.Text},
	}
	dropEmpty(query)
	return query, errors.Join(setMoment(query, "since", f.Since), setMoment(query, "until", f.Until))
}

// dropEmpty is for an earlier version, as during an upgrade, which refuses a parameter that it does not know even when it is empty.
func dropEmpty(query url.Values) {
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
}

// setMoment sets a parameter from the flag of that name, if it was given.
func setMoment(query url.Values, name, typed string) error {
	if typed == "" {
		return nil
	}
	t, err := parseMoment(typed, time.Now())
	if err != nil {
		return fmt.Errorf("--%s: %w", strings.ReplaceAll(name, "_", "-"), err)
	}
	query.Set(name, t.Format(time.RFC3339Nano))
	return nil
}

// parseMoment reads a time ago, a time of today or a date, in the local zone unless it gives one.
func parseMoment(typed string, now time.Time) (time.Time, error) {
	var ago config.Duration
	if ago.UnmarshalText([]byte(typed)) == nil {
		return now.Add(-ago.Duration), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		for _, text := range []string{typed, now.Format("2006-01-02 ") + typed} {
			if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write 2h, 09:14, 2027-01-05 or 2027-01-05 09:14", typed)
}
