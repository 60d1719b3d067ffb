package correlate_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

const dates = " submit date:2603140915 done date:2603140916 "

func tlv(tag smpp.Tag, value string) smpp.TLV { return smpp.TLV{Tag: tag, Value: []byte(value)} }

func TestFieldsAreFoundInAnyLayout(t *testing.T) {
	const plain = "id:7f3a91 stat:UNDELIV err:011"
	littleEndian := "\xff\xfe" + ucs2(plain)[1:] + "\x00"
	for _, said := range []string{
		"ID:7F3A91 SUB:001 DLVRD:000 STAT:undeliv ERR:011 TEXT:",
		"id : 7f3a91\r\nstat :\tUNDELIV\r\nerr: 011",
		"id:7f3a91sub:001dlvrd:000submitdate:2603140915donedate:2603140916stat:UNDELIVerr:011text:",
		"id:7f3a91,stat:UNDELIV,err:011,", "id:7f3a91; stat:UNDELIV; err:011;", "id:7f3a91|stat:UNDELIV|err:011",
		"msgid=7f3a91&status=UNDELIV&error=011",
		`{"message_id": "7f3a91", "status": "UNDELIV", "error_code": "011"}`,
		"id:7f3a91 submit_date:2026-03-14 09:15:07 done_date:2026-03-14T09:16:00+01:00 stat:UNDELIV err:011",
		"id:7f3a91 stat:UNDELIV" + dates + "err:011",
		"id:7f3a91 stat:UNDELIV error code:011",
		"text:Hello there err:011 id:7f3a91 stat:UNDELIV", "id:7f3a91 text: stat:UNDELIV err:011", "stat:UNDELIV err:011 text:Hi id:7f3a91",
		"msgid:55 status:OK error:none routeId:9 user_id:8 " + plain,
		plain + " text:id:424242 stat:DELIVRD err:000", plain + " text:\xff\xfe\x80", plain + " text:" + ucs2("Привет"),
		"\xfe\xff" + ucs2(plain), littleEndian, ucs2(plain + " text:Привет 😀"),
	} {
		check(t, newMatcher(correlate.Dialect{}), deliver(smpp.ESMReceipt, said), "7f3a91", "undeliverable", "011")
	}
	for _, said := range []string{"\x05\x00\x03a\x01a" + plain, "\x06\x05\x04\x0b\x84\x00\x00" + ucs2(plain)} {
		check(t, newMatcher(correlate.Dialect{}), deliver(smpp.ESMReceipt|smpp.ESMUDH, said), "7f3a91", "undeliverable", "011")
	}
	packed := deliver(smpp.ESMReceipt, "")
	text.New(plain).Write((*smpp.SubmitSM)(packed), text.Style{Zero: text.GSMPacked}, text.Segment{})
	check(t, newMatcher(correlate.Dialect{}), packed, "7f3a91", "undeliverable", "011")
}

func TestIDKeepsItsPunctuation(t *testing.T) {
	for _, id := range []string{"a_b@c.d", "smsc:77/1", "dGVzdA+/9w==", "{0d7b42e6-91ac}", "12|34", "12,34;5", "a&b1", "-77123456", "stat", "0"} {
		check(t, newMatcher(correlate.Dialect{}), deliver(smpp.ESMReceipt, "id:"+id+" sub:001"+dates+"stat:DELIVRD err:000"), id, "delivered", "000")
	}
}

func TestErrorCodeIsOpaque(t *testing.T) {
	for _, c := range []struct{ tail, network, want string }{
		{"err:0x1F text:", "", "0x1F"},
		{"err:ABSENT_SUB", "", "ABSENT_SUB"},
		{"err:-1", "\x03\x00\x09", "-1"},
		{"err:", "", ""},
		{"err:text:5", "", ""},
		{"err: price:5", "", ""},
		{"text:err:5", "", ""},
		{"err: text:", "\x03\x01\x00", "256"},
		{"", "034", "034"},
		{"", "034\x00", "034"},
		{"", "\x03\x30\x30", "12336"},
		{"", "\x03", ""},
	} {
		m := deliver(smpp.ESMReceipt, "id:7f3a91 stat:EXPIRED "+c.tail, tlv(smpp.TagNetworkErrorCode, c.network))
		check(t, newMatcher(correlate.Dialect{}), m, "7f3a91", "expired", c.want)
	}
}

func TestVendorsWordsMeanWhatTheySay(t *testing.T) {
	for want, words := range map[string]string{
		"delivered":     "DELIVRD,delivered,DELIVRED,Delivered to handset,SUCCESS,OK,0,2,002,READ,DELIVRD after retry,DELIVERED_NO_ERROR",
		"undeliverable": "UNDELIVERED,NOT DELIVERED,NOT_DLVRD,NotSuccessful,UNSENT,FAILURE,DELIVERY_FAILED,ABSENT_SUBSCRIBER,UNKNOWN SUBSCRIBER,MAX_ATTEMPTS_FAILED,FAILED_NO_RETRY,NO_ROUTE,SUSPENDED,SKIPPED,5",
		"expired":       "EXPIRD,TIMEOUT,RETRY_EXPIRED,3",
		"rejected":      "REJECTED,NCPR_REJECT,DND,BLACKLISTED,NOT_ACCEPTED,NACKED,QUEUE_FULL,8",
		"deleted":       "DELETED,CANCELED,4",
		"unknown":       "UNKNOWN,7",
		"accepted":      "ACCEPTED,ACK,SENT,SUBMITTED,DELIVERED_TO_SMSC,DeliveredToNetwork,6",
		"enroute":       "EN_ROUTE,BUFFERD,BUFFERED,DELIVERY_PENDING,QUEUED,TEMP_FAILURE,NOT_YET_DELIVERED,SCHEDULED,1",
		"":              "XYZZY,77,",
	} {
		for word := range strings.SplitSeq(words, ",") {
			check(t, newMatcher(correlate.Dialect{}), deliver(smpp.ESMReceipt, "id:7f3a91 dlvrd:001 stat:"+word+" err:000 text:stat:DELIVRD"), "7f3a91", want, "000")
		}
	}
}

func TestOnlyAValidStateTLVBeatsTheText(t *testing.T) {
	for _, c := range []struct{ value, stat, want string }{
		{"\x05", "DELIVRD", "undeliverable"}, {"\x00\x00\x00\x03", "DELIVRD", "expired"},
		{"\x00", "DELIVRD", "delivered"}, {"\xff", "REJECTD", "rejected"}, {"", "DELETED", "deleted"},
		{"\x00", "", "enroute"}, {"\x09", "", "undeliverable"}, {"2", "", "delivered"}, {"\xff", "", ""},
	} {
		m := deliver(smpp.ESMReceipt, "id:7f3a91 stat:"+c.stat, tlv(smpp.TagMessageState, c.value))
		check(t, newMatcher(correlate.Dialect{}), m, "7f3a91", c.want, "")
	}
}

func TestReceiptIsToldFromAHandsetsMessage(t *testing.T) {
	const layout = "id:7 sub:001 dlvrd:001" + dates + "stat:DELIVRD err:000"
	id, state := tlv(smpp.TagReceiptedMessageID, "7\x00"), tlv(smpp.TagMessageState, "\x02")
	for i, c := range []struct {
		m    *smpp.DeliverSM
		want *correlate.Receipt
	}{
		{deliver(0, "id:7 stat:DELIVRD"), nil},
		{deliver(0, "Fwd: "+layout), nil},
		{deliver(0, "id:7 stat:DELIVRD text: done date:today"), nil},
		{deliver(0, "YES", id), nil},
		{deliver(0, "YES", state), nil},
		{deliver(smpp.ESMUserAck, "YES"), nil},
		{deliver(0x18, layout), nil},
		{deliver(0, layout), &correlate.Receipt{TextID: "7", State: timeline.Delivered, Error: "000", Unflagged: true}},
		{deliver(0x44, "nothing to read"), &correlate.Receipt{}},
		{deliver(0x24, "", id, state), &correlate.Receipt{TLVID: "7", State: timeline.Delivered}},
		{deliver(smpp.ESMUserAck, "", id, state), &correlate.Receipt{TLVID: "7", Ack: timeline.WantUserAck}},
		{deliver(smpp.ESMDeliveryAck, "", id), &correlate.Receipt{TLVID: "7", Ack: timeline.WantDeliveryAck}},
	} {
		got, ok := new(correlate.Dialect).Read(c.m)
		if got.From, got.To = "", ""; ok != (c.want != nil) || (ok && got != *c.want) {
			t.Errorf("case %d: got %+v, %v; want %+v", i, got, ok, c.want)
		}
	}
	if _, ok := (&correlate.Dialect{FlaggedOnly: true}).Read(deliver(0, layout)); ok {
		t.Error("FlaggedOnly takes text alone for a receipt")
	}
}

func TestPatternAndMapsComeFirst(t *testing.T) {
	x := newMatcher(correlate.Dialect{
		Pattern: regexp.MustCompile(`^(?P<id>\w+),(?P<stat>\d+),(?P<err>\d*)$`),
		States:  map[string]timeline.State{"1": timeline.Delivered, "ACCEPTD": timeline.Delivered, "ERR:4C2": timeline.Rejected},
		Errors:  map[string]string{"4c2": "088"},
	})
	check(t, x, deliver(smpp.ESMReceipt, "7f3a91,1,00"), "7f3a91", "delivered", "00")
	check(t, x, deliver(smpp.ESMReceipt, "7f3a91,5,"), "7f3a91", "undeliverable", "")
	check(t, x, deliver(smpp.ESMReceipt, "id:7f3a91 stat:acceptd", tlv(smpp.TagMessageState, "\x06")), "7f3a91", "delivered", "")
	check(t, x, deliver(smpp.ESMReceipt, "id:7f3a91 stat:ACCEPTD err:4c2"), "7f3a91", "rejected", "088")
}
