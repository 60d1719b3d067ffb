package nodes

import "testing"

func TestFormatStatusNamesTheNodesThatHoldTheFormatBack(t *testing.T) {
	for want, reads := range map[string][3]int{
		"The cluster has data format 1.": {1, 1, 0},
		"The cluster has data format 1. It moves on once node b is upgraded and node c is back or retired.": {2, 1, 0},
	} {
		v := View{Format: 1, Nodes: []NodeView{{ID: "a", ReadsFormat: reads[0]}, {ID: "b", ReadsFormat: reads[1]}, {ID: "c", ReadsFormat: reads[2]}}}
		if got := v.FormatStatus(); got != want {
			t.Errorf("with %v: got %q, want %q", reads, got, want)
		}
	}
}
