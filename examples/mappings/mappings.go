// Package mappings holds a cellar.yaml and a schema for each shape that cellar
// apps come in. They are examples to copy, and also what the simulator runs on,
// so each is measured by `make fidelity`.
package mappings

import "embed"

// Files holds NAME.yaml and NAME.sql for tanks, batches, contents and occupancy.
//
//go:embed *.yaml *.sql
var Files embed.FS
