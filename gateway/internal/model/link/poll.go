package link

import "time"

// Poll asks a carrier for the status of a message's parts. What it says comes back as a [Delivery], as a receipt would.
type Poll struct {
	Carrier  string
	IDs      []string // the carrier's, of the parts that have no outcome
	From, To string
	Age      time.Duration // since the carrier took the message
}
