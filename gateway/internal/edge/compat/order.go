package compat

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/smpp"
)

// A rejection is the body of a 400 answer, or empty. It never quotes the request, because it is typed as HTML.
type rejection string

const (
	allDenied rejection = "Number(s) has/have been denied by white- and/or black-lists."
	badBody   rejection = "Charset or body misformed, rejected"
)

func misformed(field string) rejection { return rejection(field + " field misformed, rejected") }

const (
	maxAccountLabel = 64
	maxServiceType  = 5
	// maxMinutes keeps a time from overflowing. The true limits are those of [request.SetTimes].
	maxMinutes = 10 * 366 * 24 * 60
)

// limits are in the order in which Kannel checks them.
var limits = [...]struct {
	name, shown string
	most        int
}{
	{"dlr-mask", "DLR-Mask", 66}, {"mclass", "MClass", 3}, {"pid", "PID", math.MaxUint8}, {"rpi", "RPI", 2}, {"alt-dcs", "Alt-DCS", 1},
	{"mwi", "MWI", 7}, {"coding", "Coding", 2}, {"compress", "Compress", 1},
	{"validity", "Validity", maxMinutes}, {"deferred", "Deferred", maxMinutes}, {"priority", "Priority", 3},
}

type order struct {
	request.Order
	denied []string // recipients that are left out, because they are not numbers
	detail Detail
}

// order reads Kannel's parameters for an account or one of its services.
func (f fields) order(r request.Reader, name string) (*order, rejection) {
	f["dlr-mask"] = cmp.Or(f["dlr-mask"], f["dlrmask"])
	f["dlr-url"] = cmp.Or(f["dlr-url"], f["dlrurl"])
	o := &order{detail: Detail{Name: name, From: f["from"], BInfo: f["binfo"], MetaData: f["meta-data"]}}
	o.Carrier = r.Account.CarrierFor(f["smsc"])
	m := &o.Message
	m.Account, m.ClientReference = r.Account.Name, f["account"]
	if rejected := cmp.Or(checkUDH(f["udh"]), o.readAddresses(f, r.Account), f.checkRanges()); rejected != "" {
		return nil, rejected
	}
	m.ProtocolID = byte(max(f.number("pid"), 0))
	m.Priority = byte(max(f.number("priority"), 0))
	if f.number("rpi") > 0 {
		m.ESMClass = smpp.ESMReplyPath
	}
	if binfo := f["binfo"]; len(binfo) <= maxServiceType && !strings.Contains(binfo, "\x00") {
		m.ServiceType = binfo
	}
	rejected := cmp.Or(f.readContent(m), f.readTimes(m, r.Now), o.readMetaData(f["meta-data"], r.Account.Sendsms.TLVs), o.readCallback(f, r.Account))
	if rejected == "" && o.CheckVolume() != nil {
		rejected = "Message times receivers is over 16 MiB, rejected"
	}
	return o, rejected
}

func (o *order) readAddresses(f fields, a *config.Account) rejection {
	var to []string
	seen := make(map[string]bool)
	for typed := range strings.FieldsSeq(f["to"]) {
		rewritten := number.Rewrite(a.Rewrites, timeline.Address{Addr: typed}).Addr
		digits, ok := timeline.Dialable(rewritten)
		switch {
		case seen[typed]:
		case !ok || strings.Trim(typed, "0123456789+-") != "":
			o.denied = append(o.denied, typed)
		default:
			if lead := strings.TrimSuffix(rewritten, digits); to == nil && len(lead) <= len("00") {
				o.detail.Lead = lead
			} else if lead != o.detail.Lead {
				o.detail.Lead = ""
			}
			to = append(to, typed)
		}
		seen[typed] = true
	}
	switch {
	case len(to) == 0:
		return allDenied
	case len(to) > request.MaxRecipients:
		return "More than 10000 receivers, rejected"
	case f["from"] == "":
		return "Sender missing and no global set, rejected"
	case o.ReadAddresses(a, f["from"], to) != nil:
		return misformed("Sender")
	}
	// Kannel gives every number this plan, short codes too.
	for i := range o.To {
		o.To[i].NPI = smpp.NPIISDN
	}
	if from := &o.Message.From; from.TON != smpp.TONAlphanumeric {
		from.NPI = smpp.NPIISDN
	}
	return ""
}

func (f fields) checkRanges() rejection {
	if label := f["account"]; len(label) > maxAccountLabel || strings.ContainsAny(label, "[]\r\n") {
		return "Account field misformed or too long, rejected"
	}
	if target := f["dlr-url"]; target != "" && !config.IsTemplate(target) {
		return misformed("DLR-URL")
	}
	for _, limit := range limits {
		if n := f.number(limit.name); n < unset || n > limit.most {
			return misformed(limit.shown)
		}
	}
	return ""
}

func (f fields) readTimes(m *timeline.Envelope, now time.Time) rejection {
	switch refused := request.SetTimes(m, after(now, f.number("deferred")), after(now, f.number("validity")), now); {
	case refused == nil:
		return ""
	case refused.Code == refusal.InvalidSchedule:
		return misformed("Deferred")
	default:
		return misformed("Validity")
	}
}

// after returns the zero time unless minutes is positive.
func after(now time.Time, minutes int) time.Time {
	if minutes <= 0 {
		return time.Time{}
	}
	return now.Add(time.Duration(min(minutes, maxMinutes)) * time.Minute)
}

func (o *order) readCallback(f fields, a *config.Account) rejection {
	m := &o.Message
	mask := max(f.number("dlr-mask"), 0)
	// Whoever asks for failures is also told of a refusal, as by Kannel.
	for bit, wishes := range [...]timeline.Wishes{
		timeline.WantSuccess, timeline.WantFailure | timeline.WantRefusal, timeline.WantIntermediate, timeline.WantSent, timeline.WantRefusal,
	} {
		if mask>>bit&1 != 0 {
			m.Wishes |= wishes
		}
	}
	switch {
	case m.Wishes == 0 || (f["dlr-url"] == "" && a.Sendsms.DLRURL == ""):
		useWebhook(m, a)
		return ""
	case f["dlr-url"] == "":
		m.Hook = &timeline.Hook{Style: timeline.KannelHook, Lane: "dlr"}
	default:
		var refused *refusal.Refusal
		if m.Hook, refused = request.Callback(a, timeline.KannelHook, f["dlr-url"]); refused != nil {
			return misformed("DLR-URL") + rejection(": "+refused.Reason)
		}
	}
	m.Hook.Detail = o.detail.String()
	return ""
}

// useWebhook leaves a message that has no callback of its own to the account's webhook, if it has one.
func useWebhook(m *timeline.Envelope, a *config.Account) {
	m.Hook = settings.Webhook(a, config.StatusEvents)
	m.Wishes = 0
	if m.Hook != nil {
		m.Wishes = timeline.WantSuccess | timeline.WantFailure
	}
}
