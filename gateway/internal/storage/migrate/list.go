package migrate

// All returns the migrations in order. One that has been released is never changed or removed.
//
// To add a format, append its migration here and raise [store.Format]. Whatever writes or derives
// something new must first ask for the format in force, because a cluster goes on with the
// earlier one until its last node is upgraded. docs/architecture.md has the rest.
func All() []Migration {
	return []Migration{
		{
			// Nothing that is stored already changes. An earlier version would
			// miscount the reserved parts, and stop at a gap in the shared log.
			To:      2,
			Purpose: "follow-ups reserve their parts, and the shared log is compacted and has documents",
		},
	}
}
