package compat

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/xml"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// fields are a request's parameters under their names in a query, whichever way they came.
type fields map[string]string

// unset is Kannel's value for a number that was not given.
const unset = -1

// readQuery adds the parameters that f lacks. Unlike package url it takes a
// semicolon or a stray percent sign as text, which old applications rely on.
func (f fields) readQuery(query string) fields {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name = unescape(name)
		if name != "" && !f.has(name) {
			f[name] = unescape(value)
		}
	}
	return f
}

func unescape(s string) string {
	if !strings.ContainsAny(s, "%+") {
		return s
	}
	plain := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

func (f fields) has(name string) bool {
	_, ok := f[name]
	return ok
}

// number reads the integer that a value begins with, as Kannel does.
func (f fields) number(name string) int {
	s := strings.TrimSpace(f[name])
	digits := strings.TrimLeft(s, "+-")
	s = s[:len(s)-len(strings.TrimLeft(digits, "0123456789"))]
	if s == "" {
		return unset
	}
	n, err := strconv.ParseInt(s, 10, 32) // past the range it gives the nearest, which the caller refuses
	if err != nil && n == 0 {
		return unset
	}
	return int(n)
}

func headerFields(header http.Header) fields {
	f := make(fields)
	for name, values := range header {
		if name, ok := strings.CutPrefix(strings.ToLower(name), "x-kannel-"); ok {
			f[name] = values[len(values)-1]
		}
	}
	if udh, err := hex.DecodeString(f["udh"]); err == nil {
		f["udh"] = string(udh)
	} else {
		f["udh"] = unescape(f["udh"])
	}
	return f
}

// submit is Kannel's XML form.
type submit struct {
	XMLName  xml.Name `xml:"message"`
	User     string   `xml:"submit>from>user"`
	Username string   `xml:"submit>from>username"`
	Pass     string   `xml:"submit>from>pass"`
	Password string   `xml:"submit>from>password"`
	Account  string   `xml:"submit>from>account"`
	BInfo    string   `xml:"submit>from>binfo"`
	From     string   `xml:"submit>oa>number"`
	To       []string `xml:"submit>da>number"`
	UDH      string   `xml:"submit>udh"`
	Text     string   `xml:"submit>ud"`
	SMSC     string   `xml:"submit>smsc"`
	OldSMSC  string   `xml:"submit>to"`
	PID      string   `xml:"submit>pid"`
	RPI      string   `xml:"submit>rpi"`
	MClass   string   `xml:"submit>dcs>mclass"`
	MWI      string   `xml:"submit>dcs>mwi"`
	Coding   string   `xml:"submit>dcs>coding"`
	Compress string   `xml:"submit>dcs>compress"`
	AltDCS   string   `xml:"submit>dcs>alt-dcs"`
	DLRMask  string   `xml:"submit>statusrequest>dlr-mask"`
	DLRURL   string   `xml:"submit>statusrequest>dlr-url"`
	Validity string   `xml:"submit>vp>delay"`
	Deferred string   `xml:"submit>timing>delay"`
	Priority string   `xml:"submit>priority"`
	MetaData string   `xml:"submit>meta-data"`
}

func xmlFields(body []byte) (fields, error) {
	var s submit
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&s); err != nil {
		return nil, err
	}
	f := fields{
		"username": cmp.Or(s.Username, s.User), "password": cmp.Or(s.Password, s.Pass), "account": s.Account, "binfo": s.BInfo,
		"from": s.From, "udh": s.UDH, "text": s.Text, "smsc": cmp.Or(s.SMSC, s.OldSMSC), "pid": s.PID, "rpi": s.RPI,
		"mclass": s.MClass, "mwi": s.MWI, "coding": s.Coding, "compress": s.Compress, "alt-dcs": s.AltDCS, "dlr-mask": s.DLRMask,
		"dlr-url": s.DLRURL, "validity": s.Validity, "deferred": s.Deferred, "priority": s.Priority, "meta-data": s.MetaData,
	}
	for name, value := range f {
		f[name] = strings.TrimSpace(value)
	}
	f["udh"] = unescape(f["udh"])
	f["text"] = unescape(f["text"])
	if s.To != nil {
		f["to"] = strings.Join(s.To, " ")
	}
	return f, nil
}
