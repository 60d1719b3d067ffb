package webhook

import (
	"io"
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func twilioNotice(state timeline.State, code string) *notice {
	a := &config.Account{Password: "secret"}
	a.Twilio = &config.Twilio{SID: "AC1", StatusURL: "http://127.0.0.1/status"}
	m := &timeline.Message{ID: 7, Envelope: timeline.Envelope{Hook: &timeline.Hook{Style: timeline.TwilioHook}}}
	return &notice{Notice: timeline.Notice{State: state, Error: code}, account: a, message: m}
}

func TestUnknownOutcomeMakesNoTwilioCallback(t *testing.T) {
	n := twilioNotice(timeline.Unknown, "")
	s, err := styleOf(n)
	rig.Must(t, err)
	rig.Equal(t, "whether it ends without a call", s.request == nil && s.judge(n, 0, nil, nil).Taken, true)
}

func TestSuppliersCodeReachesATwilioCallbackUnlessCarriersAreHidden(t *testing.T) {
	n := twilioNotice(timeline.Undeliverable, "30006")
	for _, want := range []string{"ErrorCode=30006", "ErrorCode=30003"} {
		request, err := twilioStatusRequest(t.Context(), n)
		rig.Must(t, err)
		body, err := io.ReadAll(request.Body)
		rig.Must(t, err)
		rig.Contains(t, string(body), want)
		n.hideCarriers()
	}
}

func TestInboundMessageIsTakenThoughItsReplyCannotBeSent(t *testing.T) {
	result := judgeTwiML(twilioNotice(0, ""), http.StatusOK, http.Header{"Content-Type": {"text/xml"}}, []byte("<Response><Message>"))
	rig.Equal(t, "whether it is taken, without a reply", result.Taken && result.Replies == nil, true)
	rig.Contains(t, result.Reason, "not TwiML")
}
