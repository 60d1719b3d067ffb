package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// simulateTraffic plays two applications, which send over HTTP and take what comes back over SMPP, until ctx ends.
// It goes on after a failure, since the user is free to drop its binds or to change its accounts.
func simulateTraffic(ctx context.Context, settings *config.Config, password string) error {
	sessions := make(map[string]*smpp.Session)
	for n := 0; ; n++ {
		account, request := simulated(n)
		if s := sessions[account]; s == nil || s.Context().Err() != nil {
			client := smpp.Client{Bind: smpp.Bind{SystemID: account, Password: password, Mode: smpp.Receiver}, Handler: func(r *smpp.Request) { r.Reply(nil) }}
			sessions[account], _ = client.Dial(ctx, settings.SMPP.Listen) // the gateway's stop unbinds it
		}
		_, _ = demoPost(ctx, settings, account, password, request)
		select {
		case <-time.After(rand.N(1500 * time.Millisecond)):
		case <-ctx.Done():
			return nil
		}
	}
}

// demoPost sends a request as an application does. The answer to one that is refused has no messages.
func demoPost(ctx context.Context, settings *config.Config, account, password string, request gateway.Draft) (sent gateway.Sent, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return sent, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+settings.HTTP.Listen+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return sent, err
	}
	post.SetBasicAuth(account, password)
	post.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return sent, err
	}
	err = json.NewDecoder(response.Body).Decode(&sent)
	return sent, errors.Join(err, response.Body.Close())
}

// simulated returns the nth request. All numbers are in ranges that their countries keep for fiction.
func simulated(n int) (account string, request gateway.Draft) {
	const pager = "15555550142"
	switch n % 40 {
	case 0:
		return "alerts", gateway.Draft{
			From: pager, To: []string{"447700900201"}, Text: "Pump 4 has stopped. Reply YES to take it.", RespondBy: "10s",
			OnNoResponse: []gateway.Draft{{To: []string{sim.Replies}, Text: "Nobody took pump 4. Reply YES to take it.", RespondBy: "1m"}},
		}
	case 20:
		return "alerts", gateway.Draft{From: pager, To: []string{sim.Replies}, Text: "The cold room is at 9 degrees. Reply YES to take it.", RespondBy: "5m"}
	}
	to := pick(fmt.Sprint("4477009003", 10+rand.N(90)), fmt.Sprint("4477009004", 10+rand.N(90)), fmt.Sprint("120255501", 10+rand.N(90)),
		fmt.Sprint("3363998", 1000+rand.N(9000)), fmt.Sprint("467017406", 10+rand.N(90)), "61491570156")
	if n%8 == 3 {
		troubles := []string{sim.Undeliverable, sim.Throttled, sim.Expires, sim.Refused, sim.Silent, sim.Hasty}
		to = troubles[n/8%len(troubles)]
	}
	order := fmt.Sprint("A-", 7000+n)
	return "shop", gateway.Draft{From: "Shop", To: []string{to}, Reference: order, Text: pick(
		fmt.Sprintf("Your code is %06d.", rand.N(1_000_000)),
		"Order "+order+" is ready to collect.",
		"Order "+order+" arrives today between 2 and 4 pm. If nobody is in, the driver will leave it with a neighbour and put a card "+
			"through your door. Thank you for shopping with us.",
	)}
}

func pick(choices ...string) string { return choices[rand.N(len(choices))] }
