//go:build integration

package outside

import (
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

const (
	login = "?username=web&password=secret&"
	hello = login + "from=%2B15555550100&to=%2B447700900123&"
	// everyCode leaves out %D, in which Kannel also has values of its own, and %v and %V, which move with the clock.
	everyCode = "d=%d&F=%F&I=%I&p=%p&P=%P&q=%q&Q=%Q&A=%A&a=%a&b=%b&e=%e&t=%t&T=%T&i=%i&n=%n&o=%o&B=%B&k=%k&s=%s&r=%r" +
		"&c=%c&C=%C&O=%O&m=%m&M=%M&u=%u&f=%f&err=%#smpp#dlr_err#&z=%z&pc=%%"
)

type step struct {
	name string
	play func(*side)
}

func sends(parts int, queries ...string) (list []step) {
	for _, query := range queries {
		list = append(list, step{query, func(s *side) { s.get(query, parts) }})
	}
	return list
}

func posts(kind, body string, header ...string) step {
	header = append([]string{"Content-Type", kind, "X-Kannel-Username", "web", "X-Kannel-Password", "secret", "X-Kannel-From", "Shop"}, header...)
	return step{"POST " + kind, func(s *side) { s.accept(s.ask(http.MethodPost, "", body, 1, header...)) }}
}

func (s *side) withReports(mask, codes string) string {
	return hello + "text=Hi&dlr-mask=" + mask + "&dlr-url=" + url.QueryEscape(s.site+"/dlr?"+codes)
}

func reports(state smpp.MessageState, code int, inTLVs bool) step {
	return step{"reports of " + state.String(), func(s *side) {
		part := s.get(s.withReports("31", everyCode), 1)[0]
		s.called()
		s.report(part, smpp.StateEnroute, 0, inTLVs)
		s.called()
		s.report(part, state, code, inTLVs)
		s.called()
	}}
}

func hears(words string, calls, replies int) step {
	return step{"inbound " + words, func(s *side) {
		m := &smpp.SubmitSM{Source: smpp.Address{TON: 1, NPI: 1, Addr: handset}, Dest: smpp.Address{NPI: 1, Addr: "60606"}}
		text.New(words).Write(m, text.Style{}, text.Segment{})
		s.carriers["uk"].Deliver((*smpp.DeliverSM)(m))
		for range calls {
			s.called()
		}
		s.accept(s.arrivals(replies))
	}}
}

func answerAsService(w http.ResponseWriter, r *http.Request) {
	body := map[string]string{"/price": "It costs £5.", "/order": "Ordered.", "/page": "<html><body><b>Open</b> &amp; ready</body></html>"}[r.URL.Path]
	switch r.URL.Path {
	case "/page":
		w.Header().Set("Content-Type", "text/html")
	case "/order":
		w.Header().Set("X-Kannel-From", "Orders")
		w.Header().Set("X-Kannel-MClass", "0")
	}
	_, _ = io.WriteString(w, body)
}

var steps = func() (all []step) {
	all = append(all, sends(0,
		"x", "", "?username=web&password=wrong&to=1", "?username=remote&password=secret&to=1", login+"from=1", login+"to=", login+"to=447700900123",
		login+"from=1&to=abc", login+"from=1&to=19005550100", hello+"udh=%05%00", hello+"udh=%8D"+strings.Repeat("%00", 141), hello+"dlr-url=ftp://x",
		hello+"dlr-mask=67", hello+"mclass=4", hello+"pid=256", hello+"rpi=3", hello+"alt-dcs=2", hello+"mwi=8", hello+"coding=3", hello+"compress=2",
		hello+"validity=-2", hello+"deferred=-2", hello+"priority=4", hello+"account=[x]", hello+"text=x&charset=nonsense",
	)...)
	all = append(all, sends(1,
		hello+"text=Hello+%40+%C2%A3+%E2%82%AC", hello, hello+"text=a;b&unknown=1&coding=x&priority=2nd", hello+"text=caf%E9&charset=ISO-8859-1",
		"?user=web&pass=secret&from=Shop&to=%2B33199001234&text=Bonjour", login+"from=60606&to=447700900123+abc+447700900123",
		hello+"coding=2&text=%04%1F%04%40", hello+"coding=2&charset=UTF-8&text=%D0%9F%F0%9F%99%82", hello+"coding=1&text=%00%FF",
		hello+"udh=%06%05%04%0B%84%23%F0&text=%01%06", hello+"coding=0&udh=%05%00%03%2A%02%01&text=first",
		hello+"text=x&mclass=0", hello+"text=%00x&mclass=1&coding=2", hello+"text=x&alt-dcs=1", hello+"text=x&compress=1",
		hello+"mwi=0", hello+"mwi=1&text=x", hello+"mwi=5", hello+"text=x&pid=64&rpi=1&priority=3&validity=60&binfo=PREM",
		hello+"text=x&smsc=world", hello+"text=x&smsc=unheard-of", hello+"text=x&meta-data=%3Fsmpp%3Fentity%3D11%252B01%26campaign%3D258%26other%3D1",
		"?username=alerts&password=secret&from=Me&to=%2B447700900123&smsc=uk", "?username=bulk&password=secret&to=%2B447700900123",
		"?username=bulk&password=secret&to=%2B447700900123&smsc=uk",
	)...)
	all = append(all, sends(2, login+"from=Shop&to=%2B447700900123+%2B33199001234&text=Both", hello+"text="+strings.Repeat("long+", 50))...)
	return append(all,
		posts("text/plain; charset=utf-8", "Grüße", "X-Kannel-To", "+447700900123", "X-Kannel-Priority", "1"),
		posts("application/octet-stream", "\x01\x02", "X-Kannel-To", "+447700900123", "X-Kannel-UDH", "0605040B8423F0"),
		posts("text/plain", "Nobody"), posts("text/html", "<p>x</p>", "X-Kannel-To", "1"), posts("application/x-www-form-urlencoded", "to=1"),
		posts("text/xml", `<message><submit><da><number>+447700900123</number></da><oa><number>Shop</number></oa><ud>By+XML</ud>`+
			`<dcs><mclass>1</mclass></dcs><from><username>web</username><password>secret</password></from></submit></message>`),
		reports(smpp.StateDelivered, 0, false), reports(smpp.StateUndeliverable, 34, false), reports(smpp.StateExpired, 0, false), reports(smpp.StateExpired, 0, true),
		step{"a refusal, for one who asked for failures", func(s *side) {
			s.ask(http.MethodGet, s.withReports("2", "d=%d&F=%F&p=%p&i=%i&A=%A"), "", 1)[0].Refuse(smpp.StatusInvalidDest)
			s.called()
		}},
		step{"the account's dlr-url", func(s *side) {
			part := s.get("?username=bulk&password=secret&to=%2B447700900123&dlrmask=9", 1)[0]
			s.called()
			s.report(part, smpp.StateDelivered, 0, false)
			s.called()
		}},
		hears("PRICE green tea", 1, 1), hears("cost Привет", 1, 1), hears("order 2 teas", 1, 1), hears("page", 1, 1), hears("page two", 0, 1),
		hears("empty", 1, 1), hears("quiet", 1, 0), hears("what?", 0, 1),
	)
}()
