package config_test

import (
	"os"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

const (
	embedded = `[cluster]
listen = "127.0.0.1:6222"
peers = ["127.0.0.1:6223", "127.0.0.1:6224"]
secret = "0123456789abcdef"
`
	external = "[cluster]\nnats = ['nats://localhost:4222']\n"
)

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	return load(t, write(t, t.TempDir(), "smsgw.toml", text))
}

func TestClusterWarnsOfWhatWeakensIt(t *testing.T) {
	remote := strings.Replace(external, "localhost", "192.0.2.1", 1)
	for table, want := range map[string]string{
		embedded: "", external: "", remote + "[cluster.tls]": "", strings.Replace(remote, "nats://", "tls://", 1): "",
		remote: "not encrypted", strings.Replace(embedded, "127.0.0.1", "", 1): "not encrypted", external + "replicas = 1": "one replica",
	} {
		if got := strings.Join(parse(t, sample+table).Warnings, "\n"); !strings.Contains(got, want) || (want == "" && got != "") {
			t.Errorf("%s\ngives %q, want %q", table, got, want)
		}
	}
}

func TestOnlyAChangeOfMeaningMakesAnotherCluster(t *testing.T) {
	first := parse(t, sample+embedded).Cluster
	for table, same := range map[string]bool{
		embedded + "lease = '10000ms'": true, strings.NewReplacer("6223", "6224", "6224", "6223").Replace(embedded): true,
		"": false, external: false, embedded + "node = 'b'": false, strings.Replace(embedded, "abc", "xyz", 1): false,
	} {
		if other := parse(t, sample+table).Cluster; first.Equal(other) != same || other.Equal(first) != same || !other.Equal(other) {
			t.Errorf("%s\nwant equal to be %v", table, same)
		}
	}
}

func TestDigestsFollowMeaningAndNotLayout(t *testing.T) {
	const second, third = "[[account]]\nname = 'b'\npassword = 'pw'\n", "[[account]]\nname = 'c'\npassword = 'pw'\n"
	const hooked = "webhook = 'http://a/'\nwebhook_secret = 'whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA'\n"
	const routeA, routeB = "[[route]]\nprefixes = ['44']\ncarriers = ['acme']\n", "[[route]]\ncarriers = ['acme']\n"
	const policy = "[[escalation]]\nname = 'p'\nrespond_by = "
	file := write(t, t.TempDir(), "password", "pw\n")
	for _, pair := range []struct{ one, other, differ string }{
		{second + third, third + second, ""},
		{"password = 'pw'\n", "password_file = '" + file + "'\nwindow = 10\ntlvs = []\n", ""},
		{routeA, "[[route]]\ncarriers = [{name = 'acme'}]\nprefixes = ['+44']\n", ""},
		{"receipts.errors = {a = '1', b = '2'}\n", "receipts.errors = {b = '2', a = '1'}\n", ""},
		{"receipts.errors = {a = '1'}\n", "receipts.errors = {a = '2'}\n", "carriers"},
		{"", "source_ton = 0\n", "carriers"},
		{"password = 'one'\n", "password = 'other'\n", "carriers"},
		{second, second + "allow_from = ['192.0.2.0/24']\n", "accounts"},
		{second + hooked, second + hooked + "webhook_events = []\n", "accounts"},
		{routeA + routeB, routeB + routeA, "routes"},
		{policy + "'1m'\n", policy + "'2m'\n", "routes"},
	} {
		a, b := parse(t, sample+pair.one+embedded).Digests(), parse(t, sample+pair.other+embedded+"node = 'b'").Digests()
		for name, differ := range map[string]bool{"accounts": a.Accounts != b.Accounts, "carriers": a.Carriers != b.Carriers, "routes": a.Routes != b.Routes} {
			if differ != (name == pair.differ) {
				t.Errorf("%s\nand\n%s\nthe %s differ: %v", pair.one, pair.other, name, differ)
			}
		}
	}
}

func TestDigestIsNoTestForAPasswordWithoutTheClustersSecret(t *testing.T) {
	digest := func(password, table string) string {
		return parse(t, strings.Replace(sample, "secret", password, 1)+table).Digests().Accounts
	}
	if digest("one", embedded) == digest("one", strings.Replace(embedded, "abc", "xyz", 1)) {
		t.Error("the digest does not depend on the secret")
	}
	if digest("one", external) != digest("other", external) {
		t.Error("without a secret, the digest depends on the password")
	}
}

// Nodes of different releases compare their digests, so these values of the first release must stay.
func TestDigestsAreThoseOfEarlierReleases(t *testing.T) {
	source, err := os.ReadFile("testdata/digests.toml")
	if err != nil {
		t.Fatal(err)
	}
	want := config.Digests{Accounts: "846053e7c60c", Carriers: "8dd79dd3bbb9", Routes: "c34cc1a95e86"}
	if got := parse(t, string(source)).Digests(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
