package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const jasminSend = "/send?" + oldLogin + "&to=" + handset

func jasminID(t *testing.T, answer string) string {
	t.Helper()
	found := regexp.MustCompile(`Success "([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"$`).FindStringSubmatch(answer)
	if found == nil {
		t.Fatalf("the answer is %s", answer)
	}
	return found[1]
}

func TestJasminCallbacksAreRepeatedUntilAcknowledged(t *testing.T) {
	t.Parallel()
	site, r := newOldApp(t), rig.Start(t, rig.Setup{})
	id := jasminID(t, answered(r, jasminSend+"&content=Hi&dlr-level=3&dlr-url="+url.QueryEscape(site.url+"/dlr")))
	got := r.Carrier.Next().Accept("c1")
	for _, body := range []string{"OK", " ACK/Jasmin\n"} {
		rig.Equal(t, "level 1", site.next(http.StatusOK, body), "POST /dlr connector=a&id="+id+"&level=1&message_status=ESME_ROK")
	}
	r.Carrier.Deliver(&smpp.DeliverSM{Source: got.Dest, Dest: got.Source, ESMClass: smpp.ESMReceipt,
		ShortMessage: []byte("id:c1 sub:001 submit date:2701050900 done date:2701050901 stat:UNDELIV err:034 text:dlvrd:9")})
	rig.Equal(t, "level 2", site.next(http.StatusCreated, "ACK/Jasmin"), "POST /dlr connector=c1&dlvrd=ND&donedate=2701050901&err=034&id="+id+
		"&id_smsc=c1&level=2&message_status=UNDELIV&sub=001&subdate=2701050900&text=dlvrd%3A9")
	r.Await(strings.ReplaceAll(id, "-", "")[16:], "undeliverable", "notified")

	id = jasminID(t, answered(r, jasminSend+"&content=Hi&dlr-method=get&dlr-url="+url.QueryEscape(site.url+"/?own=1")))
	r.Carrier.Next().Refuse(smpp.StatusInvalidDest)
	rig.Equal(t, "refusal", site.next(http.StatusOK, "ACK/Jasmin"), "GET /?own=1&connector=a&id="+id+"&level=1&message_status=ESME_RINVDSTADR")
}

func TestJasminTakesQueriesFormsAndJSON(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	const form, login = "application/x-www-form-urlencoded", `{"username": "app", "password": "secret", "to": ` + handset
	for _, c := range [][3]string{
		{form, oldLogin + "&to=%2B" + handset + "&content=%40%C2%A3&priority=2", "0 0001 2 []"},
		{form, oldLogin + "&to=" + handset + "&coding=8&hex-content=041f", "8 041f 0 []"},
		{form, oldLogin + "&to=" + handset + "&coding=4&content=%00%FF&custom_tlvs=" + url.QueryEscape(`{"0x1400:Int2": 258, "5121": "A"}`), "4 00ff 0 [1400 0102 1401 41]"},
		{"application/json", login + `, "coding": 8, "content": "П", "custom_tlvs": [[5120, null, "Int8", 1707167205648943173]]}`, "8 041f 0 [1400 17b1138750e6c845]"},
		{"application/json", login + `, "content": "", "custom_tlvs": [{"tag": "0x1400", "length": 2, "type": "COctetString", "value": "A"}]}`, "0  0 [1400 4100]"},
	} {
		jasminID(t, r.Do("", http.MethodPost, "/send", c[1], "Content-Type", c[0]).Body)
		got, tlvs := r.Carrier.Take(), []string{}
		for _, tlv := range got.TLVs {
			tlvs = append(tlvs, fmt.Sprintf("%x %x", uint16(tlv.Tag), tlv.Value))
		}
		rig.Equal(t, c[1], fmt.Sprintf("%d %x %d %v", got.DataCoding, got.ShortMessage, got.PriorityFlag, tlvs), c[2])
	}
	jasminID(t, answered(r, jasminSend+"&content=x&sdt=000000010000000R&tags=a,b"))
	rig.Equal(t, "state", r.AwaitFound("reference=a,b", 1)[0].State, "scheduled")
}

func TestJasminErrorsAreWordForWord(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "rate = 0.001\nburst = 1\nsenders = [\"1*\"]", Rest: "[[route]]\nprefixes = [\"44\"]\ncarriers = [\"a\"]"})
	jasminID(t, answered(r, jasminSend+"&content=x"))
	for path, want := range map[string]string{
		"/send":                                        `400 Mandatory arguments not found, please refer to the HTTPAPI specifications.`,
		"/send?" + oldLogin:                            `400 Mandatory argument [to] is not found.`,
		jasminSend + "&text=x":                         `400 Argument [text] is unknown.`,
		jasminSend + "&content=x&coding=11":            `400 Argument [coding] has an invalid value: [11].`,
		jasminSend + "&hex-content=abc":                `400 Argument [hex-content] has an invalid value: [abc].`,
		jasminSend + "&content=&custom_tlvs=[":         `400 Argument [custom_tlvs] has an invalid value: [[].`,
		jasminSend:                                     `400 content or hex-content not present.`,
		jasminSend + "&content=&hex-content=":          `400 content and hex-content cannot be used both in same request.`,
		jasminSend + "&content=x&from=2":               `400 Authorization failed for user [app] (the account may not use this sender).`,
		"/send?username=app&password=x&to=1&content=x": `403 Authentication failure for username:app`,
		jasminSend + "&content=x":                      `403 User throughput exceeded`,
		"/send?" + oldLogin + "&to=33&content=x":       `412 No route found`,
	} {
		rig.Equal(t, path, answered(r, path), want[:4]+`Error "`+want[4:]+`"`)
	}
}

func TestJasminGetsInboundMessages(t *testing.T) {
	t.Parallel()
	site := newOldApp(t)
	r := rig.Start(t, rig.Setup{Account: fmt.Sprintf("service = [{jasmin_url = %q}]", site.url)})
	r.Carrier.Inbound(handset, rig.Number, "a £")
	rig.Contains(t, site.next(http.StatusOK, "ACK/Jasmin"),
		"POST / binary=612001&coding=0&content=a+%C2%A3&from="+handset+"&id=", "&origin-connector=a&to="+rig.Number)
	r.Await(r.AwaitFound("from="+handset, 1)[0].ID, "delivered", "notified")
	r.Bind().ExpectNothingElse(r.Carrier)
}
