package httpout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Message is what one request sends, in no supplier's terms. Nodes exchange it as a gob, so its fields keep their names.
type Message struct {
	// Reference is our own id for it, and the same when it is sent again after a doubt.
	Reference string
	From, To  Address

	Text     string
	Unicode  bool   // it goes as UCS-2
	Binary   bool   // it has Data, and no Text
	Data     []byte // without the header
	Header   []byte // the user data header with its length octet, if it has one
	DropText bool   // nothing may keep what it says

	Coding, ProtocolID byte      // as in SMPP
	Expires            time.Time // zero unless the supplier is to be told
}

// Address is a sender or a recipient in the two forms that suppliers want.
type Address struct {
	Plain string // digits or a name; with a + only where a rule of the operator's put one
	E164  string // with a + if it is an international number
}

// digits is the form of the suppliers that want no +.
func (a Address) digits() string { return strings.TrimPrefix(a.Plain, "+") }

// maxNational is the most digits that a number without a leading 0 or a calling code usually has.
const maxNational = 10

// addressOf returns a, or what a route or the carrier's rules put in its place.
func addressOf(a timeline.Address, rewritten string) Address {
	if rewritten != "" {
		a = number.Reader{}.Sender(timeline.Address{Addr: rewritten})
	}
	plain := a.String()
	_, isNumber := timeline.Number(plain)
	switch {
	case !isNumber || plain[0] == '0':
	case strings.HasPrefix(rewritten, "+"):
		return Address{Plain: "+" + plain, E164: "+" + plain}
	case a.TON == smpp.TONInternational && len(plain) >= plan.MaxShortCode,
		a.TON == smpp.TONUnknown && (len(plain) > maxNational || plan.IsPossible(plain)):
		return Address{Plain: plain, E164: "+" + plain}
	}
	return Address{Plain: plain, E164: plain}
}

// referenceOf names a message at the carrier of its current attempt, for a supplier that drops a repeat. The name stays the same
// once a try is in doubt. Until then each try has its own, since one that was refused must not make the next a repeat.
// Another carrier may be the same account at that supplier, and so gets another name too.
func referenceOf(m *timeline.Message, part int) string {
	current := m.Current()
	first := slices.IndexFunc(m.Attempts, func(a timeline.Attempt) bool { return a.Carrier == current.Carrier })
	if current.Whole || len(current.Parts) == 1 {
		return fmt.Sprintf("%v-%d-%d", m.ID, first, m.Deferrals)
	}
	return fmt.Sprintf("%v-%d-%d-%d", m.ID, len(m.Attempts)-1, m.Deferrals, part+1)
}

// The message classes (3GPP TS 23.038 §4). A handset treats class 1 like a message without one.
const (
	noClass     = -1
	flashClass  = 0
	normalClass = 1
)

// classOf reads a data_coding. It reports false for one that says more than an alphabet and a class, such as that voicemail waits.
func classOf(coding byte) (class int, plain bool) {
	switch {
	case coding >= 0xF0, coding&0xF0 == 0x10:
		return int(coding & 3), true
	default:
		return noClass, coding <= 0x04 || coding == 0x08
	}
}

func (m *Message) class() int {
	class, _ := classOf(m.Coding)
	return class
}

// validity returns how long the message may still take, within a supplier's range, or zero if none is to be given.
func (m *Message) validity(least, most time.Duration) time.Duration {
	if m.Expires.IsZero() {
		return 0
	}
	return min(max(time.Until(m.Expires), least), most)
}

// Abilities say what a supplier can carry beside plain text. Nodes exchange them as a gob.
type Abilities struct {
	Binary     bool // with or without a header
	TextHeader bool
	Flash      bool
	Classes    bool // 2 and 3 too
	ProtocolID bool
	MaxText    int  // in characters; zero for no limit of its own
	Split      bool // a long text is to be cut for it
}

// hasHeader reports whether content has header elements beside those that choose a language, which Unicode makes needless.
func hasHeader(c text.Content) bool { return len(c.Header) > 0 && len(c.AsUCS2().Header) > 0 }

// check returns why a message cannot be carried, or nil.
func (can Abilities) check(m *timeline.Message) error {
	_, dialable := timeline.Dialable(m.To.Addr)
	lacks := ""
	for _, stored := range m.Contents() {
		lacks = cmp.Or(lacks, can.lacks(content.Text(stored)))
	}
	switch {
	case lacks != "":
	case m.ProtocolID != 0 && !can.ProtocolID:
		lacks = "a protocol_id"
	case !dialable:
		lacks = "a recipient that is no number"
	default:
		return nil
	}
	return fmt.Errorf("%w: its API does not take %s", link.ErrCannotCarry, lacks)
}

func (can Abilities) lacks(c text.Content) string {
	switch class, plain := classOf(c.Coding); {
	case c.Alphabet == text.Binary && !can.Binary:
		return "binary content"
	case c.Alphabet != text.Binary && hasHeader(c) && !can.TextHeader:
		return "text with a user data header"
	case !plain:
		return fmt.Sprintf("data_coding 0x%02X", c.Coding)
	case class == flashClass && !can.Flash:
		return "a flash message"
	case class > normalClass && !can.Classes:
		return fmt.Sprint("a message of class ", class)
	default:
		return ""
	}
}

func (can Abilities) checkLength(words string) error {
	if can.MaxText > 0 && utf8.RuneCountInString(words) > can.MaxText {
		return fmt.Errorf("%w: its API does not take more than %d characters", link.ErrCannotCarry, can.MaxText)
	}
	return nil
}

// goesWhole reports whether the supplier is left to cut a message. It cannot cut what has a header that each part needs.
func (can Abilities) goesWhole(m *timeline.Message) bool {
	for _, stored := range m.Contents() {
		c := content.Text(stored)
		if c.Alphabet == text.Binary || hasHeader(c) || (can.Split && len(c.Header) == 0) {
			return false
		}
	}
	return true
}
