package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

// A shape is the size of a generated file.
type shape struct{ accounts, carriers, policies, routes, prefixesEach int }

func (s shape) source() []byte {
	var b strings.Builder
	b.WriteString("data_dir = \"data\"\n")
	for i := range s.accounts {
		fmt.Fprintf(&b, "[[account]]\nname = \"a%d\"\npassword = \"secret\"\nnumbers = [\"1555%07d\"]\nescalation = \"e%d\"\n", i, i, i%s.policies)
	}
	for i := range s.carriers {
		fmt.Fprintf(&b, "[[carrier]]\nname = \"c%d\"\naddress = \"127.0.0.1:2776\"\nsystem_id = \"gw\"\n", i)
	}
	for i := range s.policies {
		fmt.Fprintf(&b, "[[escalation]]\nname = \"e%d\"\nrespond_by = \"5m\"\n", i)
	}
	for i := range s.routes {
		fmt.Fprintf(&b, "[[route]]\ncarriers = [\"c%d\"]\nprefixes = [", i%s.carriers)
		for j := range s.prefixesEach {
			fmt.Fprintf(&b, "\"44%07d\", ", i*s.prefixesEach+j)
		}
		b.WriteString("]\n")
	}
	return []byte(b.String())
}

// Each pair differs tenfold, so the bytes a second show whether the time is linear.
var shapes = []shape{
	{accounts: 1_000, carriers: 10, policies: 100, routes: 10, prefixesEach: 1_000},
	{accounts: 10_000, carriers: 100, policies: 1_000, routes: 100, prefixesEach: 1_000},
	{accounts: 1, carriers: 10, policies: 1, routes: 10_000, prefixesEach: 1},
	{accounts: 1, carriers: 100, policies: 1, routes: 100_000, prefixesEach: 1},
}

func (s shape) String() string {
	return fmt.Sprintf("accounts=%d,routes=%d,prefixes=%d", s.accounts, s.routes, s.routes*s.prefixesEach)
}

func BenchmarkParse(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.String(), func(b *testing.B) {
			source := s.source()
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				if _, err := config.Parse("smsgw.toml", source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkDigests(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.String(), func(b *testing.B) {
			c, err := config.Parse("smsgw.toml", s.source())
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				c.Digests()
			}
		})
	}
}
