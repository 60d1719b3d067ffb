package pdu_test

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/smpp"
)

func TestEveryRefusalHasAStatusOfItsOwnChoosing(t *testing.T) {
	for _, code := range refusal.Codes() {
		if pdu.Status(code) == smpp.StatusSystemError {
			t.Errorf("%s has no status", code)
		}
	}
}
