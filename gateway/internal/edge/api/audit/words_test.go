package audit

import "testing"

func TestRequestIsPutIntoWords(t *testing.T) {
	for action, want := range map[string][2]string{
		"POST /v1/carriers/my carrier/pause":                   {"Pause carrier my carrier"},
		"POST /v1/messages/cancel count=20 text=a/b sale":      {"Cancel waiting messages", "count=20 text=a/b sale"},
		"DELETE /v1/accounts/shop/keys/7":                      {"For account shop, revoke key 7"},
		"DELETE /v1/opt-outs/…123 account=app":                 {"Lift the opt-out of number …123", "account=app"},
		"POST /v1/routes/uk/revisions/3/restore":               {"Put route uk back to revision 3"},
		"change the webhook of account shop, with reason=none": {"change the webhook of account shop, with reason=none"},
	} {
		if summary, parameters := Words(action); [2]string{summary, parameters} != want {
			t.Errorf("%s: got %q and %q, want %q", action, summary, parameters, want)
		}
	}
}
