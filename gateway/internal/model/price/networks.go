package price

import "math/bits"

// Networks tells a number's network by its prefix. It knows nothing of ported numbers. A nil one knows no number.
type Networks struct {
	byPrefix map[string]Destination
	lengths  lengths
}

// NewNetworks indexes a table from the digits of a prefix to its network, and keeps the table.
func NewNetworks(byPrefix map[string]Destination) *Networks {
	n := &Networks{byPrefix: byPrefix}
	for prefix := range byPrefix {
		n.lengths.add(len(prefix))
	}
	return n
}

// of returns the network of the longest prefix that fits, and that prefix's length, which is zero if none does.
func (n *Networks) of(number string) (Destination, int) {
	if n == nil {
		return "", 0
	}
	for length := n.lengths.longest(len(number)); length > 0; length = n.lengths.longest(length - 1) {
		if network, ok := n.byPrefix[number[:length]]; ok {
			return network, length
		}
	}
	return "", 0
}

// lengths has a bit for each length that some prefix has.
type lengths uint16

func (l *lengths) add(length int) { *l |= 1 << length }

// longest returns the greatest length up to a limit, or zero.
func (l lengths) longest(limit int) int {
	within := l & (2<<min(limit, MaxPrefix) - 1)
	return bits.Len16(uint16(within >> 1))
}
