package request_test

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// FuzzRead holds that follow-ups which were accepted with their request can still be read when they are due.
func FuzzRead(f *testing.F) {
	f.Add(`{"to": "447700900123", "text": "x {code}", "reply_code": true, "validity": "1h", "send_at": "2027-01-05T09:00:00Z"}`)
	f.Add(`{"from": "A", "to": ["1", "2"], "text": "я", "respond_by": "1m", "accept": ["y"], "on_no_response": [
		{"to": "3", "text": "y", "respond_by": "1d", "on_partial_response": [{"to": "4", "text": "z"}]}]}`)
	f.Add(`{"to": "1", "text": "x", "tlvs": [{"tag": "0x1400", "text": "y"}], "respond_by": "1m", "on_no_response": [
		{"to": "3", "text": "y", "tlvs": [{"tag": 5121, "hex": "0a 1B"}]}]}`)
	c, err := config.Parse("smsgw.toml", []byte("data_dir = 'd'\n[[account]]\nname = 'a'\npassword = 'p'"))
	if err != nil {
		f.Fatal(err)
	}
	reader := request.Reader{Config: c, Account: &c.Accounts[0], Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.Fuzz(func(t *testing.T, body string) {
		d, refusal := request.Parse[request.Draft]([]byte(body))
		if refusal != nil {
			return
		}
		o, refusal := reader.Read(d)
		if refusal != nil && refusal.Field == "" {
			t.Fatalf("the refusal %q names no field", refusal.Reason)
		}
		if refusal != nil || o.Ask == nil {
			return
		}
		due, err := reader.Due(o.Ask.Question.FollowUps, &timeline.Tally{Answers: make([]timeline.Answer, 1)}, func() *timeline.Message { return new(timeline.Message) })
		if err != nil || len(due) != len(d.OnNoResponse) {
			t.Fatalf("%d of %d follow-ups are due: %v", len(due), len(d.OnNoResponse), err)
		}
		for _, followUp := range due {
			if followUp.Refusal != nil {
				t.Fatalf("a follow-up that was accepted is refused: %v", followUp.Refusal)
			}
		}
	})
}
