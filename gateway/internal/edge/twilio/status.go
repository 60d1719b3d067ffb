package twilio

import "github.com/smsgw/smsgw/correlate/timeline"

// Status is where a message stands.
type Status string

// The statuses of an SMS.
const (
	Scheduled   Status = "scheduled"
	Accepted    Status = "accepted"
	Queued      Status = "queued"
	Sending     Status = "sending"
	Sent        Status = "sent" // it stays so if no receipt comes
	Delivered   Status = "delivered"
	Undelivered Status = "undelivered"
	Failed      Status = "failed"
	Canceled    Status = "canceled"
	Read        Status = "read"
	Received    Status = "received" // an inbound message
)

// State returns what a status from Twilio means to us, given the error code that came with it.
// Each open status is [timeline.Sent], since Twilio has the message.
func (s Status) State(code Code) (state timeline.State, known bool) {
	switch {
	case s == Scheduled, s == Accepted, s == Queued, s == Sending, s == Sent:
		return timeline.Sent, true
	case s == Delivered, s == Read:
		return timeline.Delivered, true
	case (s == Undelivered || s == Failed) && code == ValidityExpired:
		return timeline.Expired, true
	case s == Undelivered:
		return timeline.Undeliverable, true
	case s == Failed:
		return timeline.Rejected, true
	case s == Canceled:
		return timeline.Deleted, true
	}
	return 0, false
}

// StatusOf returns Twilio's words for the state of one of our outbound messages. The code is zero unless it failed.
func StatusOf(state timeline.State) (Status, Code) {
	switch state {
	case timeline.Scheduled:
		return Scheduled, 0
	case timeline.Queued:
		return Queued, 0
	case timeline.Delivered:
		return Delivered, 0
	case timeline.Undeliverable:
		return Undelivered, Unreachable
	case timeline.Expired:
		return Undelivered, ValidityExpired
	case timeline.Deleted:
		return Undelivered, UnknownError
	case timeline.Rejected, timeline.Refused:
		return Failed, UnknownError
	case timeline.Cancelled:
		return Canceled, 0
	}
	return Sent, 0 // also when the outcome is unknown, for which Twilio has no word
}
