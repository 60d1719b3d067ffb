package request

import (
	"cmp"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
)

// ReadTimes sets a message's delivery time and validity from those that are given.
func (r Reader) ReadTimes(m *timeline.Envelope, sendAt, validity string) *pdu.Refusal {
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
	refusal := pdu.SetTimes(m, begins, ends, r.Now)
	if refusal != nil && refusal.Status == smpp.StatusInvalidSchedule {
		return refusal.In("send_at")
	}
	return refusal.In("validity")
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
