package request

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Limits on one request.
const (
	MaxRecipients = 10_000
	maxVolume     = 16 << 20 // what is stored for each recipient, times the recipients
	maxReference  = 255
	maxName       = 11
)

const (
	codePlaceholder = "{code}"
	flashCoding     = 0x10 // message class 0
)

// Order is messages that differ only in their recipient, and are accepted together or not at all.
type Order struct {
	Message timeline.Envelope // what they have in common
	To      []timeline.Address
	Carrier string
	Ask     *Ask // if they must be answered

	// Path is where the order stands in its request, for refusals: "" or "on_no_response[0].".
	Path string
	// FollowUps are those of Ask at every depth, as they would be if they were sent now. They are only checked.
	FollowUps []*Order

	coded string // the text, if it has a place for a reply code
}

// Coded reports whether each message needs a reply code.
func (o *Order) Coded() bool { return o.coded != "" }

// SetCode puts a reply code of four digits into one of the order's messages.
func (o *Order) SetCode(m *timeline.Envelope, code string) {
	m.Code = code
	m.Content.Data = text.New(strings.ReplaceAll(o.coded, codePlaceholder, code)).Data
}

// volume returns about how many bytes the order takes to store.
func (o *Order) volume() int {
	each := len(o.Message.Content.Data) + len(o.Message.TLVs) + len(o.Message.ClientReference)
	if h := o.Message.Hook; h != nil {
		each += len(h.URL) + len(h.Detail)
	}
	if o.Ask != nil {
		return each*len(o.To) + len(o.Ask.Question.FollowUps)
	}
	return each * len(o.To)
}

// PinHeader is the HTTP header that gives [Reader.Pin].
const PinHeader = "Smsgw-Node"

// Reader reads the drafts of one account at one moment.
type Reader struct {
	Config  *config.Config
	Account *config.Account
	Now     time.Time
	Pin     string // the node that the client wants for all its messages, if any
}

// NewReader returns the reader for an account of a snapshot.
func NewReader(s *settings.Snapshot, a *settings.Account, now time.Time) Reader {
	return Reader{Config: s.Config, Account: a.Config, Now: now}
}

// Read checks a draft and its follow-ups, apart from their routes.
func (r Reader) Read(d *Draft) (*Order, *refusal.Refusal) {
	o, refused := r.read(d, false)
	if refused == nil {
		left := budget{config.MaxFollowUps, maxVolume}
		refused = r.readFollowUps(o, d, "", 1, &left)
	}
	return o, refused
}

// read returns as much of the order as it could, even with a refusal.
func (r Reader) read(d *Draft, followUp bool) (*Order, *refusal.Refusal) {
	o := &Order{Carrier: d.Carrier}
	o.Message.Account = r.Account.Name
	return o, cmp.Or(
		o.ReadAddresses(r.Account, cmp.Or(d.From, r.Account.Sender), d.To), o.readText(d), o.readTLVs(d.TLVs), r.readTerms(o, d),
		r.ReadTimes(&o.Message, d.SendAt, d.Validity), r.readAsk(o, d, followUp), o.CheckVolume())
}

// CheckVolume refuses an order that would take too much of one write.
func (o *Order) CheckVolume() *refusal.Refusal {
	if o.volume() > maxVolume {
		return invalid("to", "the message times its recipients, with its follow-ups, is over 16 MiB; send it in several requests")
	}
	return nil
}

// ReadAddresses sets the order's sender and recipients from what an account typed.
func (o *Order) ReadAddresses(a *config.Account, from string, to []string) *refusal.Refusal {
	if len(to) == 0 || len(to) > MaxRecipients {
		return refusal.New(refusal.InvalidRecipients, fmt.Sprintf("give 1 to %d recipients", MaxRecipients)).In("to")
	}
	numbers := number.ReaderFor(a)
	for i, typed := range to {
		recipient := numbers.Recipient(timeline.Address{Addr: strings.TrimSpace(typed)})
		if _, ok := timeline.Dialable(recipient.Addr); !ok {
			return refusal.New(refusal.InvalidRecipient, "this is not a number of up to 15 digits").In(fmt.Sprintf("to[%d]", i))
		}
		o.To = append(o.To, recipient)
	}
	sender := numbers.Sender(timeline.Address{Addr: strings.TrimSpace(from)})
	_, inGSM := text.Encode(text.GSM, sender.Addr)
	if len(sender.Addr) > number.MaxSender || strings.ContainsFunc(sender.Addr, unicode.IsControl) ||
		(sender.TON == smpp.TONAlphanumeric && (!inGSM || utf8.RuneCountInString(sender.Addr) > maxName)) {
		return refusal.New(refusal.InvalidSender, "use a number, or a name of up to 11 characters of the GSM alphabet").In("from")
	}
	o.Message.From = sender
	return nil
}

func (o *Order) readText(d *Draft) *refusal.Refusal {
	words := d.Text
	if d.ReplyCode {
		if !strings.Contains(words, codePlaceholder) {
			return invalid("text", "with reply_code, the text must have {code} where the code goes")
		}
		o.coded = words
		words = strings.ReplaceAll(words, codePlaceholder, "0000")
	}
	return setText(&o.Message, words, d.Flash)
}

// setText gives a message a text, in the cheapest alphabet.
func setText(m *timeline.Envelope, words string, flash bool) *refusal.Refusal {
	if words == "" {
		return invalid("text", "it is missing")
	}
	c := text.New(words)
	if flash {
		c.Coding |= flashCoding
	}
	m.Content = content.Stored(c)
	return content.CountParts(m).In("text")
}

func (r Reader) readTerms(o *Order, d *Draft) *refusal.Refusal {
	switch {
	case d.Priority < 0 || d.Priority > 3:
		return refusal.New(refusal.InvalidPriority, "use 0 to 3").In("priority")
	case len(d.Reference) > maxReference:
		return invalid("reference", "it is longer than 255 bytes")
	case d.Node != "" && r.Pin != "" && d.Node != r.Pin:
		return invalid("node", "the "+PinHeader+" header names another")
	case d.CallbackURL != "" && r.Account.WebhookSecret == "":
		return invalid("callback_url", "the account has no webhook_secret to sign the calls with; ask the operator for one")
	}
	m := &o.Message
	m.Priority = byte(d.Priority)
	m.ClientReference = d.Reference
	m.Hook = settings.Webhook(r.Account, config.StatusEvents)
	m.Node = cmp.Or(d.Node, r.Pin)
	var refused *refusal.Refusal
	if d.CallbackURL != "" {
		m.Hook, refused = Callback(r.Account, timeline.Webhook, d.CallbackURL)
	}
	if m.Hook != nil {
		m.Wishes = timeline.WantSuccess | timeline.WantFailure
	}
	return refused.In("callback_url")
}

// Replace changes what is given of a message.
func (r Reader) Replace(m *timeline.Envelope, words, sendAt, validity string) *refusal.Refusal {
	if m.Code != "" {
		words = strings.ReplaceAll(words, codePlaceholder, m.Code)
	}
	if words != "" {
		if refused := setText(m, words, m.Content.Coding&0xF3 == flashCoding); refused != nil {
			return refused
		}
	}
	refused := r.ReadTimes(m, sendAt, validity)
	if refused == nil && m.RespondBy != 0 && m.SendAt >= m.RespondBy {
		return invalid("send_at", "it is after the group's respond_by")
	}
	return refused
}
