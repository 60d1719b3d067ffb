// Package conceal decides what an account with hide_carriers may ask and be told. Whatever is not listed here is hidden.
//
// There is a list for each way out of the gateway: the API's routes and parameters (routes.go), the fields of its
// answers (fields.go), a message with its timeline (message.go), and what receipts and callbacks are made from (notice.go).
// Each builds a new value from what is listed, so a field, an event or a route that is added later stays hidden until it is listed too.
package conceal

import "strconv"

// maxCommonCode is the highest error that the three digits of a receipt's err field hold (SMPP 3.4, Appendix B).
// Statuses above it are vendors' own (§5.1.3), and so are the longer numbers and the names of HTTP suppliers.
const maxCommonCode = 999

// ErrorCode returns a carrier's error code, or "" if its form would tell which supplier gave it.
func ErrorCode(code string) string {
	if n, err := strconv.ParseUint(code, 10, 32); err != nil || n > maxCommonCode {
		return ""
	}
	return code
}

// status is [ErrorCode] for an SMPP command_status.
func status(s uint32) uint32 {
	if s > maxCommonCode {
		return 0
	}
	return s
}
