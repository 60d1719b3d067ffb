// Package smpp speaks SMPP 3.4, as a client (ESME) or as a server (SMSC).
//
// Each PDU is a struct with the specification's field names; optional
// parameters stay raw bytes, in wire order. A [Session] serves both roles. It
// numbers, windows and times requests, answers enquire_link and unbind, and
// coalesces writes. [Client] dials and binds one; [Server] accepts many.
//
// Every request that a session sends ends in one [Outcome], and "unknown" is
// one of them. A request that it receives may be answered later, from any
// goroutine, so a handler can store a message before it acknowledges it.
//
// A malformed PDU is refused and the session lives on. Only an impossible
// command_length closes it, because the next PDU can no longer be found.
//
// Section numbers in comments refer to the SMPP 3.4 specification, issue 1.2.
package smpp
