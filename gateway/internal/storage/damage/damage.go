// Package damage is how the storage tells of files that no longer hold what was written to them.
//
// Damage that is found before a start is an [Error], and the gateway does not start. Damage that is found
// later goes into a [Register], and the gateway carries on. What a repair could not save is a [Loss].
package damage

import (
	"errors"
	"fmt"
	"strings"
)

// Finding is one damaged or missing file.
type Finding struct {
	File    string `json:"file"`
	Problem string `json:"problem"`
}

// Found returns a finding whose problem is formatted.
func Found(file, format string, args ...any) Finding {
	return Finding{File: file, Problem: fmt.Sprintf(format, args...)}
}

func (f Finding) String() string { return f.File + " is damaged: " + f.Problem }

// Error is a failure that damage has caused. Trying again does not help.
type Error struct{ Findings []Finding }

// AsError returns an [Error] with the findings, or nil if there are none.
func AsError(findings ...Finding) error {
	if len(findings) == 0 {
		return nil
	}
	return &Error{Findings: findings}
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Findings))
	for i, f := range e.Findings {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Is reports whether err is caused by damage.
func Is(err error) bool { return FindingsOf(err) != nil }

// FindingsOf returns the findings of the first [Error] in err, if there is one.
func FindingsOf(err error) []Finding {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Findings
	}
	return nil
}

// maxCorrectable bounds [CorrectBit], whose work grows with the square of the length.
const maxCorrectable = 32 << 10

// CorrectBit looks for one bit of b whose flipping makes a checksum hold, and leaves
// it flipped. If there is none, or b is over 32 KiB, it leaves b as it was.
func CorrectBit(b []byte, holds func() bool) (corrected bool) {
	if len(b) > maxCorrectable {
		return false
	}
	for i := range b {
		for bit := range 8 {
			b[i] ^= 1 << bit
			if holds() {
				return true
			}
			b[i] ^= 1 << bit
		}
	}
	return false
}
