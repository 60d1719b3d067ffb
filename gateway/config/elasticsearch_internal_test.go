package config

import (
	"encoding/base64"
	"net/url"
	"testing"
)

func TestCloudIDGivesTheAddressOfElasticsearch(t *testing.T) {
	for decoded, want := range map[string]string{
		"cloud.example$es1$kibana1":           "https://es1.cloud.example",
		"cloud.example:443$es1$":              "https://es1.cloud.example:443",
		"cloud.example:443$es1:9243$kibana:1": "https://es1.cloud.example:9243",
		"cloud.example$es1.es":                "https://es1.es.cloud.example",
		"cloud.example":                       "",
		"cloud.example$$kibana1":              "",
		"cloud.example$user@other/":           "",
	} {
		for _, label := range []string{"", "staging:", "eu: staging:"} {
			if got, ok := cloudAddress(label + base64.StdEncoding.EncodeToString([]byte(decoded))); got != want || ok != (want != "") {
				t.Errorf("%q with the label %q gives %q, want %q", decoded, label, got, want)
			}
		}
	}
}

func FuzzCloudID(f *testing.F) {
	f.Add("staging:Y2xvdWQuZXhhbXBsZSRlczEka2liYW5hMQ==")
	f.Fuzz(func(t *testing.T, cloudID string) {
		address, ok := cloudAddress(cloudID)
		if u, err := url.Parse(address); ok && (err != nil || "https://"+u.Host != address) {
			t.Errorf("%q is more than a host", address)
		}
	})
}
