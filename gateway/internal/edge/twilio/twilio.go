// Package twilio is the vocabulary of Twilio's Messages API: its paths, forms, JSON, statuses,
// error codes and signature. It does no I/O. The gateway uses it as Twilio's client, as a
// server of the same API, and in the simulator.
//
// The source is Twilio's OpenAPI description, twilio_api_v2010.json.
package twilio

import (
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

const (
	// Version is the version of the API, with which each path begins.
	Version = "2010-04-01"
	// MaxBody is the most characters that a message can have.
	MaxBody = 1600
)

// IsSID reports whether s is a sid of the kind that a prefix such as "AC" names: the prefix and 32 hexadecimal digits.
func IsSID(prefix, s string) bool {
	digits, found := strings.CutPrefix(s, prefix)
	return found && len(digits) == 32 && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

// Address writes one of our addresses as Twilio does: an international number with a plus, and a short code,
// a national number or a name as it is.
func Address(address string) string {
	const leastUnlisted = 9 // digits of a number that the numbering plans do not know
	isNumber := address != "" && address[0] != '0' && strings.Trim(address, "0123456789") == ""
	if isNumber && (len(address) >= leastUnlisted || plan.IsPossible(address)) {
		return "+" + address
	}
	return address
}

// MessagesPath returns the path at which an account's messages are created and listed.
func MessagesPath(accountSID string) string { return accountPath(accountSID) + "/Messages.json" }

// MessagePath returns the path of one message.
func MessagePath(accountSID, sid string) string {
	return accountPath(accountSID) + "/Messages/" + sid + ".json"
}

func accountPath(accountSID string) string { return "/" + Version + "/Accounts/" + accountSID }
