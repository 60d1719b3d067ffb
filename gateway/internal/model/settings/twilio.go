package settings

import "github.com/smsgw/smsgw/correlate/timeline"

// TwilioHooksFrom is the first format in which a hook can have Twilio's style.
const TwilioHooksFrom = 2

// AccountBySID returns the account that has a Twilio account sid, or nil.
func (s *Snapshot) AccountBySID(sid string) *Account { return s.sids[sid] }

func indexSIDs(accounts []*Account) map[string]*Account {
	sids := make(map[string]*Account)
	for _, a := range accounts {
		if t := a.Config.Twilio; t != nil {
			sids[t.SID] = a
		}
	}
	return sids
}

// twilioInboundHook returns the hook of the account's inbound_url, or nil.
func (a *Account) twilioInboundHook(format int) *timeline.Hook {
	if t := a.Config.Twilio; t == nil || t.InboundURL == "" || format < TwilioHooksFrom {
		return nil
	}
	return &timeline.Hook{Style: timeline.TwilioHook, Lane: "twilio-inbound"}
}
