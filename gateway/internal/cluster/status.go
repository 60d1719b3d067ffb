package cluster

import (
	"time"
)

// A lastSeen is when a member was first seen as it is now. Only this node's own clock is trusted.
type lastSeen struct {
	session  string
	renewals uint64
	at       time.Time
}

func (sess *session) localStatus(c *clusterState, leaving bool) *localStatus {
	local := &localStatus{
		now: time.Now().UTC().Truncate(time.Second), identity: sess.identity, joined: sess.joined, leaving: leaving, leastNodes: sess.leastNodes(), bindOpen: sess.binds.Open,
		member: member{Session: sess.sessionID, Lease: sess.settings.Lease.Duration, Folder: sess.identity.Folder, Version: sess.Version, Carriers: make(map[string]int)},
		copies: make(map[uint16]copyStatus), removed: sess.removals.done(),
	}
	for node, m := range c.Nodes {
		if s := sess.seen[node]; s.at.IsZero() || s.session != m.Session || s.renewals != m.Renewals {
			sess.seen[node] = lastSeen{m.Session, m.Renewals, time.Now()}
		} else if m.Session != "" && m.Session != sess.sessionID && time.Since(s.at) > m.Lease+m.Lease/16 { // clocks run at slightly different rates
			local.expired = append(local.expired, node)
		} else if m.Session == "" && time.Since(s.at) > sess.settings.ReplaceAfter.Duration {
			local.away = append(local.away, node)
		}
	}
	for number, sc := range sess.copies {
		local.copies[number] = sc.status()
	}
	sess.mu.Lock()
	defer sess.mu.Unlock()
	local.member.Digests = sess.digests
	for _, carrier := range sess.config.Carriers {
		local.member.Carriers[carrier.Name] = carrier.Binds
		if time.Since(sess.targeted[carrier.Name]) < time.Second {
			local.member.Targeted = append(local.member.Targeted, carrier.Name)
		}
	}
	return local
}
