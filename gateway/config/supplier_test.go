package config

import (
	"strings"
	"testing"
	"time"
)

func parseSupplier(publicURL, keys string) (*Config, error) {
	return Parse("smsgw.toml", []byte("data_dir = 'data'\nhttp.public_url = '"+publicURL+"'\n[[carrier]]\nname = 'a/b'\n"+keys))
}

func TestSupplierNeedsOnlyItsKindAndCredentials(t *testing.T) {
	c, err := parseSupplier(" https://gw.example.com/sms/ ", "kind = 'Vonage'\nuser = 'key'\npassword = 'a long API secret'")
	if err != nil || len(c.Warnings) > 0 {
		t.Fatal(c, err)
	}
	s := c.Carriers[0].Supplier
	if want := "https://gw.example.com/sms/callbacks/a%2Fb/" + s.CallbackKey; s.URL != "https://rest.nexmo.com" || s.CallbackURL != want || len(s.CallbackKey) != 24 {
		t.Errorf("it is at %s, and calls back %s", s.URL, string(s.CallbackURL))
	}
	c, err = parseSupplier("", "kind = 'twilio'\nuser = 'AC1'\npassword = 'x'")
	if err != nil || c.Carriers[0].FirstPoll() != 2*time.Second {
		t.Errorf("without public_url: %v, %v", c, err)
	}
	c, err = parseSupplier("", "kind = 'vonage'\nuser = 'key'\npassword = 'x'")
	if err != nil || len(c.Warnings) != 1 {
		t.Errorf("with no way to a status: %v, %v", c, err)
	}
}

func TestMistakeInASupplierNamesItsCureAndNoSecret(t *testing.T) {
	const (
		twilio    = "kind = 'twilio'\nuser = 'AC1'\npassword = 'hunter2'\n"
		described = "kind = 'http'\nurl = 'http://127.0.0.1:9'\npassword = 'hunter2'\n"
		request   = described + "request.path = '/?to={{to}}&text={{text}}'\n"
	)
	for _, c := range []struct{ keys, want string }{
		{"url = 'https://api.twilio.com'\naddress = 'a:1'\nsystem_id = 'x'", "url does not apply to a carrier of the kind smpp"},
		{"kind = 'twilio'\npassword = 'hunter2'", "account sid"},
		{"kind = 'twilio'\nuser = 'SK1'\npassword = 'hunter2'", "add account_sid"},
		{twilio + "url = 'https://AC1:hunter2@api.example.com'", "no login"},
		{twilio + "url = 'api.example.com'", "a scheme and a host"},
		{twilio + "address = 'a:1'", "address does not apply"},
		{twilio + "split = true", "split does not apply"},
		{"kind = 'kannel'\nuser = 'u'\npassword = 'hunter2'", "url is missing"},
		{"kind = 'infobip'\npassword = 'x'\ncallback_secret = 'hunter2'", "16 to 64"},
		{"kind = 'vonage'\nuser = 'u'\npassword = 'x'\ncallback_secret = '" + strings.Repeat("hunter2", 9) + "'", "the supplier takes 100"},
		{described, "[carrier.request]"},
		{described + "request.path = '/?to={{to}}&text={{message}}'", "{{message}} cannot stand here"},
		{described + `request = {path = '/', body = '{"to": "{{to}}", "text": {{text}}}'}`, "body is not JSON"},
		{request + "request.headers.Authorization = 'Bearer hunter2'", "put the secret in password"},
		{request + "request.headers.X-Text = '{{text}}'", "{{text}} cannot stand here"},
		{request + "answer.accepted = '('", "RE2"},
		{request + "callback = {id = 'id', status = 'status'}", "could not be matched"},
		{request + "split = true", "{{udh}}"},
	} {
		_, err := parseSupplier("https://gw.example.com", c.keys)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\ngives %v, want %q", c.keys, err, c.want)
		}
	}
}
