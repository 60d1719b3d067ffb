package nodes

import (
	"fmt"
	"strings"
)

// FormatStatus says which data format is in force, and what a later one waits for. It is empty until the node has joined.
func (v View) FormatStatus() string {
	if v.Format == 0 {
		return ""
	}
	newest := v.Format
	for _, n := range v.Nodes {
		newest = max(newest, n.ReadsFormat)
	}
	var awaited []string
	for _, n := range v.Nodes {
		switch {
		case newest == v.Format:
		case n.ReadsFormat == 0:
			awaited = append(awaited, "node "+n.ID+" is back or retired")
		case n.ReadsFormat == v.Format:
			awaited = append(awaited, "node "+n.ID+" is upgraded")
		}
	}
	status := fmt.Sprintf("The cluster has data format %d.", v.Format)
	if len(awaited) > 0 {
		status += " It moves on once " + strings.Join(awaited, " and ") + "."
	}
	return status
}
