package request

import (
	"cmp"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

// ReadTimes sets a message's delivery time and validity from those that are given.
func (r Reader) ReadTimes(m *timeline.Envelope, sendAt, validity string) *refusal.Refusal {
	var begins, ends time.Time
	var err error
	if sendAt != "" {
		if begins, err = parseTime(sendAt); err != nil {
			return invalid("send_at", `write a time with its zone, as in "2027-01-05T09:00:00Z"`)
		}
	}
	if validity != "" {
		from := max(timeline.At(r.Now), cmp.Or(timeline.At(begins), m.SendAt))
		if ends, _, err = parseEnd(validity, from.UTC()); err != nil {
			return invalid("validity", err.Error())
		}
	}
	refused := SetTimes(m, begins, ends, r.Now)
	if refused != nil && refused.Code == refusal.InvalidSchedule {
		return refused.In("send_at")
	}
	return refused.In("validity")
}

func parseTime(typed string) (time.Time, error) {
	return time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(strings.TrimSpace(typed)), " ", "T", 1))
}

// parseEnd reads a time, or a length of time from a given one.
func parseEnd(typed string, from time.Time) (end time.Time, absolute bool, err error) {
	if end, err := parseTime(typed); err == nil {
		return end, true, nil
	}
	var length config.Duration
	if length.UnmarshalText([]byte(typed)) != nil {
		return end, false, errEnd
	}
	return from.Add(length.Duration), false, nil
}

// maxHorizon bounds a delivery time, and a validity period after it.
const maxHorizon = 366 * 24 * time.Hour

// SetTimes checks and sets a delivery time and an end of validity. A zero time changes nothing.
func SetTimes(e *timeline.Envelope, sendAt, expires, now time.Time) *refusal.Refusal {
	if !sendAt.IsZero() {
		e.SendAt = timeline.At(sendAt)
		if !sendAt.After(now) {
			e.SendAt = 0
		}
	}
	if !expires.IsZero() {
		e.Expires = timeline.At(expires)
		e.OwnValidity = true
	}
	switch horizon := timeline.At(now).Add(maxHorizon); {
	case e.SendAt > horizon:
		return refusal.New(refusal.InvalidSchedule, "the delivery time is more than a year away")
	case e.OwnValidity && e.Expires <= max(e.SendAt, timeline.At(now)):
		return refusal.New(refusal.InvalidValidity, "the validity ends before the message can be sent")
	case e.OwnValidity && e.Expires > horizon.Add(maxHorizon):
		return refusal.New(refusal.InvalidValidity, "the validity ends more than two years from now")
	}
	return nil
}
