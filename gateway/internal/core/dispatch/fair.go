package dispatch

import (
	"cmp"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// A contender is a queue with a message that is due. Queues take turns by priority,
// those that name a node first, and then by how many parts their accounts have had of the carrier
// (start-time fair queuing), so no campaign holds up another account.
type contender struct {
	queue    *db.Queue
	rule     *route.Rule
	outdated bool // the routes have changed, so each message is matched again
	share    uint64
}

type contenders []*contender

func (cs contenders) Len() int      { return len(cs) }
func (cs contenders) Swap(i, j int) { cs[i], cs[j] = cs[j], cs[i] }
func (cs contenders) Less(i, j int) bool {
	a, b := cs[i].queue, cs[j].queue
	return cmp.Or(
		cmp.Compare(b.Priority, a.Priority),
		cmp.Compare(min(len(b.Node), 1), min(len(a.Node), 1)),
		cmp.Compare(cs[i].share, cs[j].share),
		cmp.Compare(len(b.Carrier), len(a.Carrier)), // finish a message before starting another
		cmp.Compare(a.Due(), b.Due()),
	) < 0
}

func (cs *contenders) Push(x any) {
	c, _ := x.(*contender)
	*cs = append(*cs, c)
}

func (cs *contenders) Pop() any {
	*cs = (*cs)[:len(*cs)-1]
	return nil
}

// shares are how much of one carrier each account has had, in virtual time.
type shares struct {
	served map[string]uint64 // by account: the time up to which it has had its share
	clock  uint64
}

func (s *shares) of(account string) uint64 { return max(s.served[account], s.clock) }

func (s *shares) add(account string, parts int) {
	s.clock = s.of(account)
	s.served[account] = s.clock + uint64(parts)
}
