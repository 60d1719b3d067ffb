package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func twilioAccount(name, password string) string {
	return fmt.Sprintf("[[account]]\nname = %q\npassword = %q\ntwilio.sid = \"AC%032d\"\n", name, password, 1)
}

// Each mistake is added to the sample, so its first line is line 9.
var mistakes = []struct {
	added       string
	line        int
	cause, cure string
}{
	{"window = 0", 9, `carrier "acme": window is 0`, "use 1 to 100000"},
	{"[[rewrite]]\nfrom = '0 7'", 9, `rewrite 1: from is "0 7"`, "up to 15 digits"},
	{"[[carrier.rewrite]]\nto = '4+4'", 9, `carrier "acme": from is "" and to is "4+4"`, "up to 15 digits"},
	{"windw = 5", 9, `unknown key "windw"`, `did you mean "window"?`},
	{"colour = 5", 9, `unknown key "colour"`, "use one of name, "},
	{`data_dir = "x"`, 9, `unknown key "data_dir" here`, "above the first table"},
	{"[smtp]", 9, `unknown key "smtp"`, `did you mean "smpp"?`},
	{"[route]", 9, "several of route", "[[route]]"},
	{"[[http]]", 9, "http must be a table", "single brackets"},
	{"[http]\n[http]", 10, "already", "remove one"},
	{`window = "5"`, 9, "window must be a whole number", "without quotes"},
	{"window = 99999999999999999999", 9, "too large", "use a smaller"},
	{"window = 1\nWindow = 2", 10, "already set on line 9", "remove one"},
	{"rate = nan", 9, "rate is NaN", "use 0 or more"},
	{`shift_tables = "yes"`, 9, "shift_tables must be", "true or false"},
	{`addresses = "a:1"`, 9, "addresses must be a list", "[square brackets]"},
	{`addresses = ["a:1"]`, 7, "either address or addresses", "as in"},
	{`receiver_address = "smsc"`, 9, `receiver_address is "smsc"`, "a host and a port"},
	{`mode = "both"`, 9, `mode is "both"`, "use one of transceiver, pair"},
	{"enquire_link = 30", 9, "not a duration", "give a unit"},
	{"system_type = SMPP", 9, "", `text in "quotes"`},
	{"```", 9, "Markdown", "remove this line"},
	{"system_type = “SMPP”", 9, "", "typographic quotes"},
	{`system_type = "C:\dir"`, 9, "escape", "'single quotes'"},
	{`temporary = ["busy"]`, 9, "not an error status", "0x58"},
	{"version = \"3.3\"\nmode = \"transceiver\"", 9, "3.3 has no transceiver", `mode = "pair"`},
	{"[carrier.receipts]\npattern = 'x'", 10, "needs groups", "(?P<id>"},
	{"[carrier.receipts]\npattern = '('", 10, "missing closing )", "correct"},
	{"[[account]]\nname = \"b\"", 9, `account "b": password is missing`, "add it"},
	{"[[account]]\nname = \"app\"\npassword = \"x\"", 10, "already taken", "choose another"},
	{"[[operator]]\nname = \"app\"\npassword = \"x\"", 10, "already taken", "choose another"},
	{"[[operator]]\nname = \"b\"\npassword = \"$2a$10$cut\"", 11, "looks like a hash", "smsgw passwd"},
	{"[[operator]]\nname = \"b\"\npassword = \"$6$salt$other\"", 11, "looks like a hash", "smsgw passwd"},
	{"[[operator]]\nname = \"b\"\npassword = \"$2a$31$" + strings.Repeat("a", 53) + `"`, 11, "cost of 4 to 14", "smsgw passwd"},
	{`password = "$2a$10$` + strings.Repeat("a", 53) + `"`, 9, "password is a hash", "use password_file"},
	{`password_file = "missing"`, 9, "no such file", "correct the path"},
	{`password_file = "$SMSGW_TEST_UNSET/x"`, 9, "$SMSGW_TEST_UNSET is not set", "set it"},
	{"[[route]]\ncarriers = [\"acne\"]", 10, `route 1: there is no carrier "acne"`, "correct the name"},
	{"[[route]]\ncarriers = [\n{name = \"acme\", wait = 1}]", 11, `unknown key "wait"`, "weight"},
	{"[http]\nlisten = \"127.0.0.1:2775\"", 10, "both listen on", "another port"},
	{"[http.tls]\nlisten = \":8443\"\ncert_file = \"no.pem\"\nkey_file = \"no.pem\"", 9, "no.pem: no such file", "correct the path"},
	{"[[account]]\nname = \"b\"\npassword = \"x\"\ntwilio.sid = \"AC1\"", 12, "AC and 32 hexadecimal digits", "copy it from Twilio"},
	{twilioAccount("b", "x") + twilioAccount("c", "x"), 16, `account "b" already has this sid`, "its own"},
	{twilioAccount("b", "$2a$10$"+strings.Repeat("a", 53)) + `twilio.inbound_url = "http://127.0.0.1/"`, 13, "only a hash", "signing_token"},
	{"[storage]\nmax_size = 20", 10, "max_size is 20 B", "use 1MiB or more"},
	{"[storage]\nmax_size = \"1,5GB\"", 10, "not a size", "1.5GiB"},
	{"[retention]\nhistory = \"1d\"\nfinal_state = \"2d\"", 11, "longer than history", "shorten it"},
	{"[cluster]", 9, "either listen", "or nats"},
	{embedded + `nats = ["nats://a"]`, 9, "either listen", "or nats"},
	{embedded + `token = "x"`, 13, "token goes with nats", "remove it"},
	{embedded + `node = "a b"`, 13, `node is "a b"`, "up to 64 letters"},
	{embedded + `name = "a.b"`, 13, `name is "a.b"`, "dashes and underscores"},
	{embedded + "replicas = 1", 13, "lost with the node", "use 3"},
	{embedded + "replicas = 4", 13, "no more failures than 3", "use 3 or 5"},
	{embedded + `lease = "1s"`, 13, "lease is 1s", "use 2s"},
	{embedded + "[cluster.tls]", 13, "verify each other", "ca_file"},
	{strings.Replace(embedded, "secret", "#", 1), 9, "secret is missing", "/dev/urandom"},
	{strings.Replace(embedded, "0123456789", "", 1), 12, "shorter than 16", "/dev/urandom"},
	{strings.Replace(embedded, "peers", "#", 1), 9, "three nodes or more", "peers = ["},
	{strings.Replace(embedded, "6224", "6223", 1), 11, "listed twice", "remove one"},
	{strings.Replace(embedded, "6222", "0", 1), 10, "cannot know a port", "fixed"},
	{strings.Replace(embedded, "6222", "2775", 1), 10, "both listen on", "another port"},
	{external + `peers = ["a:1"]`, 11, "peers goes with listen", "remove it"},
	{external + `user = "u"`, 9, "user and password", "set one of"},
	{external + "user = 'u'\npassword = 'p'\ntoken = 't'", 9, "token", "set one of"},
	{external + `system_user = "u"`, 9, "system_password", "set either"},
	{external + `credentials_file = "missing"`, 11, "no such file", "correct the path"},
	{external + `credentials_file = "config.go"`, 11, "holds no NATS user", "nsc generate creds"},
	{external + `monitors = ["a:8222"]`, 11, "must be one URL", "http://"},
	{"[cluster]\nnats = ['nats://a,nats://b']", 10, "must be one URL", "nats://"},
	{"[[account]]\nname = 'b'\npassword = 'x'\nnode = 'a'", 12, "node is for a cluster", "add [cluster]"},
	{"[elasticsearch]\naddresses = [\"localhost:9200\"]", 10, "must be a URL", "https://"},
	{"[elasticsearch]", 9, "addresses", "set either"},
	{"[elasticsearch]\naddresses = ['https://a']\ncloud_id = 'a:YSRi'", 9, "cloud_id", "set either"},
	{"[elasticsearch]\ncloud_id = 'a:YSRiY'", 10, "cloud_id cannot be read", "copy the whole"},
	{"[elasticsearch]\ncloud_id = 'a:YSRi'\nca_fingerprint = 'AB:CD'", 11, "not a SHA-256", "64 hexadecimal digits"},
	{"[elasticsearch]\naddresses = ['http://a']\nca_fingerprint = '" + strings.Repeat("aB:", 31) + "00'", 11, "does nothing", "use https://"},
}

func TestEachFaultNamesFileLineAndCure(t *testing.T) {
	for _, mistake := range mistakes {
		for _, newline := range []string{"\n", "\r\n"} {
			_, err := config.Parse("smsgw.toml", []byte(strings.ReplaceAll(sample+mistake.added+"\n", "\n", newline)))
			expectFault(t, err, fmt.Sprintf("smsgw.toml:%d: ", mistake.line), mistake.cause, mistake.cure)
		}
	}
}

func TestSeveralFaultsAreReportedTogether(t *testing.T) {
	_, err := config.Parse("smsgw.toml", []byte(sample+"windw = 1\nbins = 2\n"))
	expectFault(t, err, `:9: unknown key "windw"`, `:10: unknown key "bins"`)
}
