package main

import (
	"context"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestSimulatorPrintsATableThatTheGatewayTakes(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	for _, kind := range []string{"twilio", "vonage", "infobip", "kannel", "http"} {
		var out strings.Builder
		run(ended, []string{"sim", "--kind", kind, "--listen", "127.0.0.1:0"}, &console{out: &out, err: &out})
		_, table, _ := strings.Cut(out.String(), "add:\n")
		c, err := config.Parse("smsgw.toml", []byte("data_dir = \"data\"\nhttp.public_url = \"http://127.0.0.1:8775\"\n"+table))
		if err != nil || len(c.Carriers) != 1 || c.Carriers[0].Kind != kind {
			t.Errorf("%v, from:\n%s", err, &out)
		}
	}
}
