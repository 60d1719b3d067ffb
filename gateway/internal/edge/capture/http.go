package capture

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// So many of a supplier's latest exchanges are kept. Those that anybody could have sent are apart, and push out only their like.
const (
	maxExchanges = 256
	maxUnproved  = 16
)

// maxShownPath is the longest path that is shown whole in one line with its method.
const maxShownPath = 40

// Exchange is an HTTP request and its answer. Whoever keeps one has masked its secrets, and bounded its size.
type Exchange struct {
	At              time.Time // when the request began
	Incoming        bool      // it is a callback
	Unproved        bool      // a callback that did not show that it was the supplier's
	Method, Path    string
	Request, Answer HTTPFields
	Status          int    // zero if no answer came
	Fault           string // why not, or why a callback was refused

	number uint32
	ended  time.Time
}

// HTTPFields are the values of a query and a body.
type HTTPFields struct {
	List []HTTPField
	Cut  bool // there was more

	hidden bool
}

// HTTPField is one of them.
type HTTPField struct {
	Name, Value string
	MayBeText   bool // of a message
}

func (f HTTPFields) withoutText() HTTPFields {
	f.List = slices.Clone(f.List)
	for i := range f.List {
		if f.List[i].MayBeText {
			f.List[i].Value = secret
			f.hidden = true
		}
	}
	return f
}

func (x *Exchange) hideText() {
	x.Request = x.Request.withoutText()
	x.Answer = x.Answer.withoutText()
}

// exchanges are the capture of one supplier at this node, whatever connections they took.
type exchanges struct {
	host             string
	proved, unproved []Exchange
}

// Supplier returns the capture of a carrier that is reached over HTTP. It lasts for as long as the carrier is configured so.
func (s *Store) Supplier(name, kind, host string) *Bind {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.suppliers[name]
	if b == nil {
		b = &Bind{ID: s.nextID(time.Now()), store: s, side: &s.carriers, name: name, opened: time.Now(), http: new(exchanges)}
		s.suppliers[name] = b
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.mode, b.http.host = kind, host
	return b
}

// OverHTTP reports whether the capture has exchanges, and so neither PDUs nor one connection.
func (b *Bind) OverHTTP() bool { return b.http != nil }

// NoteReach records why the supplier cannot be reached from this node, or with nil that nothing says so.
func (b *Bind) NoteReach(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reason = ""
	if err != nil {
		b.reason = err.Error()
	}
}

// describeHTTP counts a supplier as bound unless it cannot be reached. The caller holds the lock.
func (b *Bind) describeHTTP(c *Connection) {
	c.OverHTTP = true
	c.Peer = b.http.host
	c.State = "bound"
	c.Reason = b.reason
	if b.reason != "" {
		c.State = "binding"
	}
}

// Keep adds an exchange that has just ended.
func (b *Bind) Keep(x Exchange) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.hidesText() {
		x.hideText()
	}
	b.pdus += 2
	x.number = uint32(b.pdus / 2)
	x.ended = time.Now()
	list, most := &b.http.proved, maxExchanges
	if x.Unproved {
		list, most = &b.http.unproved, maxUnproved
	}
	if len(*list) == most {
		(*list)[0] = Exchange{}
		*list = (*list)[1:]
	}
	*list = append(*list, x)
}

// hideText takes a nil receiver, as does forget.
func (e *exchanges) hideText() {
	if e != nil {
		for i := range e.proved {
			e.proved[i].hideText()
		}
	}
}

// forget removes the exchanges that name a handset. Those that were not kept whole may have named it, and lose their text.
func (e *exchanges) forget(erased formList) {
	if e == nil {
		return
	}
	names := func(f HTTPField) bool {
		return slices.Contains(erased, timeline.AddressKey(f.Value)) || erased.isIn(nil, []byte(f.Value))
	}
	e.proved = slices.DeleteFunc(e.proved, func(x Exchange) bool {
		return slices.ContainsFunc(x.Request.List, names) || slices.ContainsFunc(x.Answer.List, names)
	})
	for i := range e.proved {
		if x := &e.proved[i]; x.Request.Cut || x.Answer.Cut {
			x.hideText()
		}
	}
}

// exchangePDUs shows each request and each answer as a PDU is shown, in the order that the requests began.
func (b *Bind) exchangePDUs(limit int, hideText bool) []PDU {
	b.mu.Lock()
	all := slices.Concat(b.http.proved, b.http.unproved)
	b.mu.Unlock()
	slices.SortStableFunc(all, func(x, y Exchange) int { return x.At.Compare(y.At) })
	shown := []PDU{}
	for _, x := range all {
		if hideText {
			x.hideText()
		}
		request := x.Request.pdu(x.At, x.number, !x.Incoming)
		answer := x.Answer.pdu(x.ended, x.number, x.Incoming)
		request.Command = x.Method + " " + x.Path
		if len(x.Path) > maxShownPath {
			request.Command = x.Method + " …/" + path.Base(x.Path)
			request.Fields = slices.Insert(request.Fields, 0, Field{Name: "path", Value: x.Path})
		}
		answer.Command, answer.Fault = "no answer", x.Fault
		if x.Status != 0 {
			answer.Command = fmt.Sprint("HTTP ", x.Status)
		}
		if x.Status >= http.StatusMultipleChoices {
			answer.Status = http.StatusText(x.Status)
		}
		shown = append(shown, request, answer)
	}
	return shown[max(len(shown)-limit, 0):]
}

func (f HTTPFields) pdu(at time.Time, number uint32, sent bool) PDU {
	p := PDU{At: at.UTC(), Direction: "received", Sequence: number, Fields: []Field{}, TextHidden: f.hidden}
	if sent {
		p.Direction = "sent"
	}
	for _, each := range f.List {
		p.Fields = append(p.Fields, Field{Name: each.Name, Value: each.Value})
	}
	if f.Cut {
		p.Fields = append(p.Fields, Field{Name: "…", Value: "the rest was not kept"})
	}
	return p
}
