package sheet

import "strings"

// flags are what a row says of itself in words.
type flags byte

const (
	isWithdrawn flags = 1 << iota
	isUnchanged
	isOtherService // than outbound SMS
)

const withdrawnWords = "removed remove deleted delete del withdrawn discontinued closed blocked block terminated inactive disabled " +
	"notsupported unsupported unavailable notavailable nocoverage entfernt gesperrt supprime"

// flagColumns read the columns for a status, coverage, a service or a description.
type flagColumns struct {
	columns []*column
	known   map[flagCell]flags
}

type flagCell struct {
	role role
	text string
}

func newFlagColumns(h *header) *flagColumns {
	return &flagColumns{columns: h.all(statusRole, coverageRole, serviceRole, networkNameRole), known: make(map[flagCell]flags)}
}

func (f *flagColumns) read(r *row) (all flags) {
	for _, c := range f.columns {
		cell := flagCell{role: c.role, text: r.at(c).text}
		found, known := f.known[cell]
		if !known && len(cell.text) <= maxName {
			found = cell.flags()
			f.known[cell] = found
		}
		all |= found
	}
	return all
}

func (c flagCell) flags() flags {
	if c.role == networkNameRole { // an operator may be called "Voice" or "MMS"
		if name := strings.ToLower(c.text); strings.Contains(name, "inbound sms") || strings.Contains(name, "bound mms") {
			return isOtherService
		}
		return 0
	}
	switch w := wordsOf(c.text); {
	case w.are(withdrawnWords), c.role == coverageRole && w.are("no n false 0 nein non"):
		return isWithdrawn
	case w.are("unchanged nochange nochanges same"):
		return isUnchanged
	case c.role != serviceRole || w.has("mt"):
		return 0
	case w.has("inbound incoming mo") && !w.has("outbound"), w.has("voice call calls mms hlr lookup whatsapp viber rcs") && !w.has("sms"):
		return isOtherService
	default:
		return 0
	}
}
