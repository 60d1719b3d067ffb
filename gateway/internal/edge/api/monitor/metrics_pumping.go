package monitor

import "github.com/smsgw/smsgw/gateway/internal/core/guard"

func (rt *Routes) collectPumping(out scrape) {
	const help = "Messages that the pumping guard has blocked or, under monitor, marked."
	guards := rt.Engine.Protection.Guards()
	if len(guards) == 0 {
		guards = []guard.Status{{}} // so that the metrics are always there
	}
	for _, g := range guards {
		out.counter("pumping_suspect_total", help, float64(g.Blocked), "account", "action", g.Account, "blocked")
		out.counter("pumping_suspect_total", help, float64(g.Marked), "account", "action", g.Account, "marked")
		out.gauge("pumping_learning", "Whether the account's pumping guard is still learning, and so blocks nothing.", number(g.Learning), "account", g.Account)
	}
}
