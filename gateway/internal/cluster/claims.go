package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// Claim gives a key, for two minutes, to the first journal that asks, and returns that journal.
func (n *Node) Claim(ctx context.Context, key string, number uint16) (uint16, error) {
	claims := n.claims.Load()
	if claims == nil {
		return 0, nodes.ErrAway
	}
	ctx, cancel := context.WithTimeout(ctx, 2*natsTimeout)
	defer cancel()
	digest := sha256.Sum256([]byte(key))
	for key := hex.EncodeToString(digest[:16]); ; {
		if _, err := (*claims).Update(ctx, key, strconv.AppendUint(nil, uint64(number), 10), 0); err == nil {
			return number, nil
		}
		if first, err := (*claims).Get(ctx, key); err == nil {
			winner, err := strconv.ParseUint(string(first.Value()), 10, 16)
			if err != nil {
				return 0, err
			} else if _, err := (*claims).Update(ctx, key, first.Value(), first.Revision()); err == nil { // so it does not lapse under this request
				return uint16(winner), nil
			}
		}
		if !sleep.For(ctx, jitter(20*time.Millisecond)) {
			return 0, nodes.ErrAway
		}
	}
}
