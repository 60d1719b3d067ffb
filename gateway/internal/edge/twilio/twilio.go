// Package twilio is the vocabulary of Twilio's Messages API: its paths, forms, JSON, statuses,
// error codes and signature. It does no I/O. The gateway uses it as Twilio's client, as a
// server of the same API, and in the simulator.
//
// The source is Twilio's OpenAPI description, twilio_api_v2010.json.
package twilio

import "strings"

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

// MessagesPath returns the path at which an account's messages are created and listed.
func MessagesPath(accountSID string) string { return accountPath(accountSID) + "/Messages.json" }

// MessagePath returns the path of one message.
func MessagePath(accountSID, sid string) string {
	return accountPath(accountSID) + "/Messages/" + sid + ".json"
}

func accountPath(accountSID string) string { return "/" + Version + "/Accounts/" + accountSID }
