package compat

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// Conversation is what a service's reply takes from the inbound message.
type Conversation struct {
	Account      *config.Account
	Service      *config.Service
	Handset, Own timeline.Address
	Carrier      string
}

// Reply reads a service's answer. It returns nil if there is nothing to send.
func (c Conversation) Reply(header http.Header, body []byte) (*request.Order, error) {
	if !c.Service.Reply {
		return nil, nil
	}
	f, kind := bodyFields(header, body)
	switch {
	case f == nil && len(body) > 0:
		return nil, errors.New("its body is not plain text, HTML, Kannel's XML or application/octet-stream")
	case f == nil:
		f = make(fields)
	case !c.Service.AcceptHeaders:
		f = (fields{"text": f["text"], "charset": f["charset"]})
		if kind == "application/octet-stream" {
			f["coding"] = "1"
		}
	}
	if isMarkup(kind) && (f["charset"] != "" || f.number("coding") <= codingText) {
		page, ok := toUTF8(f["text"], f["charset"])
		if !ok {
			return nil, errors.New("its charset is unknown, or not that of its body")
		}
		f["text"] = visible(page)
		f["charset"] = "utf-8"
	}
	if f["text"] == "" && f["udh"] == "" && f.number("mwi") == unset {
		if c.Service.EmptyReply == "" {
			return nil, nil
		}
		f["text"], f["charset"], f["coding"] = c.Service.EmptyReply, "", ""
	}
	return c.address(f)
}

// address makes the order. An address that the service left open is the inbound message's, with its type of number.
func (c Conversation) address(f fields) (*request.Order, error) {
	from := cmp.Or(f["from"], c.Service.Sender)
	to := f["to"]
	f["from"] = cmp.Or(from, number.Typed(c.Own))
	f["to"] = cmp.Or(to, number.Typed(c.Handset))
	f["smsc"] = cmp.Or(f["smsc"], c.Carrier)
	o, rejected := f.order(request.Reader{Account: c.Account, Now: time.Now()}, c.Service.Name)
	if rejected != "" {
		return nil, errors.New(string(rejected))
	}
	if from == "" {
		number.KeepType(&o.Message.From, c.Own)
	}
	if to == "" {
		number.KeepType(&o.To[0], c.Handset)
	}
	return &o.Order, nil
}

// visible returns the words of a page, with single spaces between them.
func visible(page string) string {
	var words strings.Builder
	hidden := false
	for tokens := html.NewTokenizer(strings.NewReader(page)); ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return strings.Join(strings.Fields(words.String()), " ")
		case html.TextToken:
			if !hidden {
				words.Write(tokens.Text())
			}
		default:
			name, _ := tokens.TagName()
			hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
			if strings.Contains(" br p div li td title h1 h2 h3 ", " "+string(name)+" ") {
				words.WriteByte(' ')
			}
		}
	}
}
