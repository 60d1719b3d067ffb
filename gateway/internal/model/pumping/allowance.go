package pumping

const (
	// allowanceSize is how much excess an account's suspect ranges may gather before they are blocked.
	allowanceSize = 90
	// overspend is how far an attack can push it past that, which keeps its ranges blocked for some hours after the attack.
	overspend = 1.25
	// byChance is the share of all new handsets that may be suspect by chance.
	byChance = 0.001
	// attackShare is how much of a range's latest new handsets must be in excess for it to count as attacked.
	attackShare = 0.45

	// briskFrom is the fewest new handsets an hour with which a block joins an attack.
	briskFrom = 2.5
	// A country joins those that are blocked only with this share of the messages of the busiest of them, or with joinsAtMost.
	joinShare, joinsAtMost = 0.125, 25
)

// An allowance adds up the excess of the account's suspect ranges of one kind. It recovers with time, and with the account's other traffic.
type allowance struct {
	At      seconds
	News    uint32
	Spent   float64
	Busiest float64 // the most messages that one blocked range has had since it ran out
}

func (a *allowance) spent(now seconds, news uint32) float64 {
	return max(faded(a.Spent, now-a.At, excessMemory)-byChance*float64(news-a.News), 0)
}

func (a *allowance) hasRunOut(now seconds, news uint32) bool {
	return a.spent(now, news) >= allowanceSize
}

// spend takes what a message has added to the excess of its range, which is negative if the range's history explains more than that.
func (a *allowance) spend(excess float64, now seconds, news uint32) {
	before := a.spent(now, news)
	if before < allowanceSize {
		a.Busiest = 0
	}
	a.Spent = min(max(before+excess, 0), allowanceSize*overspend)
	a.At, a.News = max(a.At, now), news
}

// looksAttacked reports whether a suspect range is part of the attack that has used an allowance up.
// One that has been growing by itself has had far more new handsets lately than are in excess.
func (h *history) looksAttacked(p *path) bool {
	unusual := h.Lately - h.settled()/p.span*float64(shortMemory)
	return h.isBlocked(p.now) || h.Excess >= min(attackShare*unusual, allowanceSize)
}

// isBrisk reports whether a block's new handsets come too fast to be a young market's, beside an attack elsewhere.
func (h *history) isBrisk(now seconds) bool {
	return h.isBlocked(now) || float64(h.Arrivals)*float64(hour) >= briskFrom*float64(now-h.Onset)
}

// joinsFrom returns the excess from which a further country is blocked. It spares travellers and young markets during a heavy attack.
func (a *allowance) joinsFrom() float64 { return min(joinShare*a.Busiest, joinsAtMost) }
