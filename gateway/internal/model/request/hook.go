package request

import (
	"hash/fnv"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

const (
	maxURL = 4096
	// callbackLanes bounds the queues that an account can make the gateway keep, whatever URLs it gives.
	callbackLanes = 256
)

// Callback returns the hook for a URL in a request. An address that is written out is
// checked now, to save the caller a wait; what counts is the check when it is called.
func Callback(a *config.Account, style timeline.HookStyle, typed string) (*timeline.Hook, *refusal.Refusal) {
	// Kannel's escape codes are no percent-encoding, so the URL is judged without them.
	plain := strings.ReplaceAll(typed, "%", "")
	u, err := url.Parse(plain)
	if err != nil || len(typed) > maxURL || !config.IsCallable(plain) || (style != timeline.KannelHook && !config.IsCallable(typed)) {
		return nil, invalid("", "give an http or https URL of up to 4096 bytes")
	}
	if address, err := netip.ParseAddr(u.Hostname()); err == nil && !a.MayCall("", address) {
		return nil, invalid("", "the account may not call this address; the operator can add it to callback_allow")
	}
	// Applications put their own ids in the query or late in the path, so an endpoint is a host and a first segment.
	first, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	endpoint := fnv.New32a()
	_, _ = endpoint.Write([]byte(u.Host + "/" + first)) // a hash cannot fail
	return &timeline.Hook{Style: style, URL: typed, Lane: strconv.Itoa(int(endpoint.Sum32() % callbackLanes))}, nil
}
