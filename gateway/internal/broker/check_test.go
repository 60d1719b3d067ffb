package broker

import (
	"crypto/tls"
	"errors"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/rig"
)

func trusting(trusted, own rig.Certificate) *config.ClusterTLS {
	return &config.ClusterTLS{Config: &tls.Config{RootCAs: trusted.Pool, Certificates: own.Pair}}
}

// expectWait requires an error that is worth another try.
func expectWait(t *testing.T, b *Broker, pieces ...string) {
	t.Helper()
	_, err := b.Check(t.Context())
	if _, definite := errors.AsType[*config.Error](err); definite || err == nil {
		t.Fatalf("got %v, want to be told to try again", err)
	}
	rig.Contains(t, err.Error(), pieces...)
}
