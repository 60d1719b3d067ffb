package disk

import "testing"

func TestBudgetFollowsTheDiskDownToItsFloor(t *testing.T) {
	const floor = 100
	for name, c := range map[string]struct{ size, limit, spare, want int64 }{
		"an empty store":                  {0, 0, 1000, 800},
		"its own growth changes nothing":  {700, 0, 300, 800},
		"another program takes room":      {700, 0, 50, 600},
		"another program fills the disk":  {90, 0, -200, floor},
		"a limit":                         {0, 50, 1000, 50},
		"a limit that the disk lacks too": {0, 5000, 1000, 800},
	} {
		if got := budget(c.size, c.limit, c.spare, floor); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
