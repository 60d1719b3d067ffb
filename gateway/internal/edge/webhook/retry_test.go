package webhook

import (
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	now := time.Date(2030, time.March, 15, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Fri, 15 Mar 2030 12:00:30 GMT": 30 * time.Second, "99999999999999999999": math.MaxUint32 * time.Second,
		"Thu, 14 Mar 2030 12:00:00 GMT": 0, "": 0, "-5": 0, "soon": 0,
	} {
		rig.Equal(t, value, RetryAfter(http.Header{"Retry-After": {value}}, now), want)
	}
}
