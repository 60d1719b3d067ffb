//go:build integration

package outside

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// A side is Kannel or smsgw, with carriers and a web site of its own, and a transcript of all that they see.
type side struct {
	t        *testing.T
	sendsms  string
	site     string
	carriers map[string]*rig.Carrier
	submits  chan arrival
	calls    chan string
	serial   int
	seen     []string
}

type arrival struct {
	carrier string
	*rig.Submit
}

// newSide returns the groups of a kannel.conf for it.
func newSide(t *testing.T) (*side, string) {
	s := &side{t: t, carriers: make(map[string]*rig.Carrier), submits: make(chan arrival, 64), calls: make(chan string, 64)}
	site := httptest.NewServer(http.HandlerFunc(s.serveSite))
	t.Cleanup(site.Close)
	s.site = site.URL
	names := []string{"SITE", site.URL}
	for _, name := range []string{"uk", "world"} {
		s.carriers[name] = rig.NewCarrier(t)
		s.carriers[name].Handle(func(submit *rig.Submit) { s.submits <- arrival{name, submit} })
		names = append(names, "PORT_"+name, portOf(s.carriers[name].Address))
	}
	conf, err := os.ReadFile("testdata/two-carriers.conf")
	rig.Must(t, err)
	return s, strings.NewReplacer(names...).Replace(string(conf))
}

func TestOutsideImportOfKannelBehavesAsKannelDoes(t *testing.T) {
	t.Parallel()
	compareWithKannel(t, "", strings.NewReplacer(), steps)
}

func TestOutsideImportRewritesAndTypesNumbersAsKannelDoes(t *testing.T) {
	t.Parallel()
	edit := strings.NewReplacer(
		"source-addr-ton = 1", "source-addr-ton = 5", "dest-addr-ton = 1", "dest-addr-ton = 0",
		"esm-class = 0", "esm-class = 0\nunified-prefix = \"0,+33;-,+1;+49,49\"")
	var queries []string
	for _, to := range []string{
		"%2B447700900123", "447700900123", "07700900123", "00447700900123", "08001111", "60606",
		"%2B33199001234", "0033199001234", "%2B15555550100", "15555550100", "4915112345678", "%2B353851234567",
	} {
		queries = append(queries, login+"from=%2B15555550100&text=Hi&to="+to)
	}
	for _, from := range []string{"15555550100", "07700900999", "60606", "Shop"} {
		queries = append(queries, login+"text=Hi&to=%2B447700900123&from="+from, login+"text=Hi&to=%2B353851234567&from="+from)
	}
	national := step{name: "inbound from a national number", play: func(s *side) {
		m := &smpp.SubmitSM{Source: smpp.Address{TON: 2, NPI: 1, Addr: "07700900123"}, Dest: smpp.Address{NPI: 1, Addr: "60606"}, ShortMessage: []byte("hello")}
		s.carriers["uk"].Deliver((*smpp.DeliverSM)(m))
		s.accept(s.arrivals(1))
	}}
	compareWithKannel(t, `unified-prefix = "0800;+,00;+44,0"`+"\n", edit, append(sends(1, queries...), national))
}

// compareWithKannel plays the steps on Kannel and on smsgw, with further lines for the core group and an edit of the other groups.
func compareWithKannel(t *testing.T, core string, edit *strings.Replacer, steps []step) {
	kannel, conf := newSide(t)
	kannel.sendsms = boxes{core: core}.start(t, edit.Replace(conf))

	ours, conf := newSide(t)
	r := rig.New(t, rig.Setup{})
	rig.Must(t, os.Remove(r.Config))
	if out, err := r.Run("import", "--output", r.Config, r.Write("kannel.conf", fmt.Sprintf(kannelBoxes, "0", "0", core, "0")+edit.Replace(conf))); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r.Start()
	r.AwaitLinks("uk", 1)
	r.AwaitLinks("world", 1)
	ours.sendsms = "http://" + r.HTTP + "/cgi-bin/sendsms"
	// Kannel may still be making its second bind. It holds each of these until its carrier is up.
	for name := range kannel.carriers {
		kannel.get(hello+"smsc="+name, 1)
	}
	ours.serial = kannel.serial

	for _, step := range steps {
		kannel.seen, ours.seen = nil, nil
		step.play(kannel)
		step.play(ours)
		if !slices.Equal(kannel.seen, ours.seen) || len(ours.seen) == 0 {
			t.Errorf("%s\nKannel:\n\t%s\nsmsgw:\n\t%s", step.name, strings.Join(kannel.seen, "\n\t"), strings.Join(ours.seen, "\n\t"))
		}
	}
	for _, s := range []*side{kannel, ours} {
		rig.Equal(t, "submits and calls that no step expected", len(s.submits)+len(s.calls), 0)
	}
}

// varying are the values that cannot be equal, of which only the form is compared.
var varying = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d[ +]\d\d:\d\d:\d\d|T=\d{10}|127\.0\.0\.1(:|%3A)\d+`)

// Each gateway has its own words for a status.
var refusalWords = regexp.MustCompile(`(NACK%2F0x[0-9a-f]{8}%2F)[\w+]+`)

func (s *side) note(format string, args ...any) {
	s.seen = append(s.seen, refusalWords.ReplaceAllString(varying.ReplaceAllString(fmt.Sprintf(format, args...), "…"), "$1…"))
}

func (s *side) serveSite(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var headers []string
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Kannel-") || name == "Content-Type" {
			headers = append(headers, name+": "+r.Header.Get(name))
		}
	}
	slices.Sort(headers)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	answerAsService(w, r)
	s.calls <- fmt.Sprintf("%s %s %q %q", r.Method, r.RequestURI, headers, body)
}

// ask makes a request, and returns the parts that it should cause, unanswered.
func (s *side) ask(method, query, body string, parts int, header ...string) (got []arrival) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.sendsms+query, strings.NewReader(body))
	rig.Must(s.t, err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	rig.Must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	rig.Must(s.t, err)
	if s.note("%d %s %s", response.StatusCode, response.Header.Get("Content-Type"), answer); response.StatusCode != http.StatusAccepted {
		return nil
	}
	return s.arrivals(parts)
}

func (s *side) get(query string, parts int) []arrival {
	s.t.Helper()
	return s.accept(s.ask(http.MethodGet, query, "", parts))
}

// arrivals notes all of each submit_sm but these: registered_delivery's lowest bits, since smsgw always
// asks for a receipt; the number that joins the parts of a long message; and more_messages_to_send.
func (s *side) arrivals(n int) (got []arrival) {
	s.t.Helper()
	for range n {
		got = append(got, rig.Receive(s.t, fmt.Sprint("a submit_sm after ", s.seen), s.submits))
	}
	slices.SortStableFunc(got, func(a, b arrival) int { return cmp.Compare(a.Dest.Addr, b.Dest.Addr) })
	for _, a := range got {
		m := *a.SubmitSM
		if m.RegisteredDelivery &^= smpp.RegisterFinalMask; n > 1 && m.ESMClass&smpp.ESMUDH != 0 {
			m.ShortMessage = slices.Concat(m.ShortMessage[:3], m.ShortMessage[4:])
		}
		m.TLVs = slices.DeleteFunc(slices.Clone(m.TLVs), func(t smpp.TLV) bool { return t.Tag == moreMessagesToSend })
		slices.SortFunc(m.TLVs, func(a, b smpp.TLV) int { return cmp.Compare(a.Tag, b.Tag) })
		if ends, err := smpp.ParseTime(m.ValidityPeriod, time.Now()); err == nil && !ends.IsZero() {
			m.ValidityPeriod = fmt.Sprint(m.ValidityPeriod[12:], time.Until(ends).Round(10*time.Minute))
		}
		s.note("%s gets %+v", a.carrier, m)
	}
	return got
}

const moreMessagesToSend smpp.Tag = 0x0426

func (s *side) accept(parts []arrival) []arrival {
	for _, part := range parts {
		s.serial++
		part.Accept(fmt.Sprint("c", s.serial))
	}
	return parts
}

// report delivers a receipt, with fixed dates.
func (s *side) report(part arrival, state smpp.MessageState, code int, inTLVs bool) {
	receipt := sim.Receipt(part.SubmitSM, part.ID, state, code)
	receipt.ShortMessage = regexp.MustCompile(`date:\d+`).ReplaceAll(receipt.ShortMessage, []byte("date:2701050900"))
	if inTLVs {
		receipt.TLVs = smpp.TLVs{{Tag: smpp.TagReceiptedMessageID, Value: []byte(part.ID + "\x00")}, {Tag: smpp.TagMessageState, Value: []byte{byte(state)}}}
	}
	s.carriers[part.carrier].Deliver(receipt)
}

func (s *side) called() {
	s.t.Helper()
	s.note("%s", rig.Receive(s.t, fmt.Sprint("a call after ", s.seen), s.calls))
}
