// Package delta appends to a Delta Lake table, at reader version 1 and writer
// version 2 of the protocol. It leaves checkpoints and compaction to other
// engines, and carries on after them.
package delta
