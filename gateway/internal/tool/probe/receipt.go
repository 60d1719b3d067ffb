package probe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// distinctID is the length from which an id is not taken to fit by chance.
const distinctID = 6

var (
	word       = regexp.MustCompile(`[\w-]+`)
	statField  = regexp.MustCompile(`(?i)\bstat[a-z]*\s*[:=]\s*([\w-]+)`)
	knownForms = [...]correlate.Form{correlate.Same, correlate.HexToDecimal, correlate.DecimalToHex}
)

func deliverOf(r *smpp.Request) *smpp.DeliverSM {
	if data, ok := r.Body.(*smpp.DataSM); ok {
		return (*smpp.DeliverSM)(data.AsSubmit())
	}
	m, _ := r.Body.(*smpp.DeliverSM)
	return m
}

func raw(m *smpp.DeliverSM) string { return strconv.Quote(timeline.Readable(string(m.UserData()))) }

func formatOf(id string) string {
	kind := "characters"
	switch {
	case strings.Trim(id, "0123456789") == "":
		kind = "digits, which may be decimal or hexadecimal"
	case strings.Trim(strings.ToLower(id), "0123456789abcdef") == "":
		kind = "hexadecimal digits"
	}
	return fmt.Sprint(len(id), " ", kind)
}

// dialect is the carrier's own way of reading, without the rules for matching that the probe is to find.
func (p *probe) dialect() *correlate.Dialect {
	own := p.carrier.Receipts.Dialect
	return &correlate.Dialect{Pattern: own.Pattern, States: own.States}
}

// forms returns the ways in which an id in a receipt can be that of our message.
func (p *probe) forms(id string, r correlate.Receipt) (forms []correlate.Form) {
	r.TLVID, r.TextID = "", id
	for _, form := range knownForms {
		m, miss := p.match(r, form)
		// Certain means that it names our handset. Without that, a short id may well be another message's.
		if miss == "" && (m.Certain || len(timeline.CarrierKey(id)) >= distinctID || (form == correlate.Same && p.mayBeOurs(r))) {
			forms = append(forms, form)
		}
	}
	return forms
}

func (p *probe) match(r correlate.Receipt, form correlate.Form) (correlate.Match, correlate.Miss) {
	matcher := correlate.Matcher{Dialect: &correlate.Dialect{IDs: form, AnyDestination: true}}
	return matcher.Match(&r, func(string) []*timeline.Message { return []*timeline.Message{p.message} })
}

// countPart notes a final receipt whose id fits in that form, unless its part has had one.
func (p *probe) countPart(r correlate.Receipt, form correlate.Form) bool {
	m, _ := p.match(r, form)
	part := &p.message.Attempts[0].Parts[m.Part]
	if part.Step == timeline.Settled {
		return false
	}
	part.Step = timeline.Settled
	p.reported++
	return true
}

func (p *probe) mayBeOurs(r correlate.Receipt) bool {
	return r.MayConcern(p.message.From.Addr, p.message.To.Addr)
}

// take answers a delivery. The first final receipt decides the advice.
func (p *probe) take(request *smpp.Request) {
	m := deliverOf(request)
	dialect := p.dialect()
	r, isReceipt := dialect.Read(m)
	if isReceipt && r.TextID == "" && (r.TLVID == "" || r.State == 0) {
		if pattern := p.pattern(string(m.UserData()), r); pattern != nil {
			dialect.Pattern = pattern
			r, _ = dialect.Read(m)
		}
	}
	inText := p.forms(r.TextID, r)
	inTLV := p.forms(r.TLVID, r)
	if !isReceipt || (inText == nil && inTLV == nil) {
		if isReceipt && timeline.AddressKey(r.From) == p.message.To.Key() {
			p.suspect = m
		}
		p.refuse(request)
		return
	}
	request.Reply(nil)
	p.note("Receipt", "%s after %v, in %v with esm_class 0x%02X", raw(m), time.Since(p.sent).Round(time.Millisecond), request.Body.Command(), m.ESMClass)
	if r.Ack != 0 || (r.State != 0 && !r.State.Final()) {
		p.note("State", "%s, which is not final", cmp.Or(r.State.String(), "an acknowledgement"))
		return
	}
	if p.countPart(r, slices.Concat(inText, inTLV)[0]) && p.reported == 1 {
		p.adviseIDs(r, inText, inTLV)
		p.advise(m, r, dialect)
	}
}

func (p *probe) adviseIDs(r correlate.Receipt, inText, inTLV []correlate.Form) {
	for _, place := range []struct {
		name, id string
		forms    []correlate.Form
	}{{"receipted_message_id", r.TLVID, inTLV}, {"the text", r.TextID, inText}} {
		switch {
		case place.id == "":
			p.note("Id", "none in %s", place.name)
		case place.forms == nil:
			p.note("Id", "%q in %s, which is not the response's", place.id, place.name)
		case len(place.forms) > 1:
			p.note("Id", "%q in %s, which reads the same in either base; probe again to tell", place.id, place.name)
		default:
			p.note("Id", "%q in %s, in the form %v", place.id, place.name, place.forms[0])
		}
	}
	if inText == nil { // a pin speaks of the text, where that has the id
		inText = inTLV
	}
	form := correlate.AnyForm
	if len(inText) == 1 {
		form = inText[0]
	}
	p.Receipts = append(p.Receipts, fmt.Sprintf("ids = %q", form))
}

func (p *probe) advise(m *smpp.DeliverSM, r correlate.Receipt, d *correlate.Dialect) {
	stat := statField.FindStringSubmatch(string(m.UserData()))
	if d.Pattern != nil && d.Pattern.Match(m.UserData()) {
		p.Receipts = append(p.Receipts, "pattern = "+tomlString(d.Pattern.String()))
		if i := d.Pattern.SubexpIndex("stat"); i >= 0 {
			stat = []string{"", d.Pattern.FindStringSubmatch(string(m.UserData()))[i]}
		}
	}
	if !p.mayBeOurs(r) {
		p.note("Handset", "the receipt names %q and %q, and neither is the recipient", r.From, r.To)
		p.Receipts = append(p.Receipts, "check_destination = false")
	}
	if r.Unflagged {
		p.note("Flag", "only its text makes it a receipt")
		p.Receipts = append(p.Receipts, "unflagged = true")
	}
	p.State = r.State.String()
	switch {
	case r.State != 0:
		p.note("State", "%v, with error code %q", r.State, r.Error)
	case stat != nil:
		p.note("State", "%q is not a word that the gateway knows; ask the carrier for its list", stat[1])
		p.Receipts = append(p.Receipts, fmt.Sprintf(`# states = { %s = "delivered" }  # if the message did arrive`, tomlString(stat[1])))
	default:
		p.note("State", "none could be read")
	}
}

func tomlString(s string) string {
	quoted, _ := toml.Marshal(struct{ V string }{s}) // a string cannot fail
	return strings.TrimSpace(strings.TrimPrefix(string(quoted), "V = "))
}

// pattern describes a receipt of the carrier's own design by where our id and a state stand in it, or is nil.
func (p *probe) pattern(line string, r correlate.Receipt) *regexp.Regexp {
	words := word.FindAllStringIndex(line, 32)
	id := -1
	stat := -1
	for i, w := range words {
		found := line[w[0]:w[1]]
		read, _ := new(correlate.Dialect).Read(&smpp.DeliverSM{ESMClass: smpp.ESMReceipt, ShortMessage: []byte("stat:" + found)})
		switch {
		case id < 0 && len(timeline.CarrierKey(found)) >= distinctID && p.forms(found, r) != nil:
			id = i
		case stat < 0 && read.State != 0 && found[0] > '9':
			stat = i
		}
	}
	if stat < 0 {
		stat = id + 1 // a number, or a word of its own
	}
	if id < 0 || stat == len(words) {
		return nil
	}
	pattern := "^"
	for i, end := 0, 0; i <= max(id, stat); i++ {
		pattern += regexp.QuoteMeta(line[end:words[i][0]]) + cmp.Or(map[int]string{id: `(?P<id>[\w-]+)`, stat: `(?P<stat>[\w-]+)`}[i], `[\w-]+`)
		end = words[i][1]
	}
	compiled, _ := regexp.Compile(pattern) // nil if the line is not UTF-8
	return compiled
}
