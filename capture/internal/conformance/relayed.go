package conformance

import (
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// Relay returns an empty database, and a way to open a source on it.
type Relay func(*testing.T) (*servers.Database, func(capture.Options) (capture.Source, error))

// RunRelayed runs the suite for a source that another program feeds from the log. It
// leaves out what that program decides: which tables can be described, who may read,
// and what a restart does.
func RunRelayed(t *testing.T, relay Relay) {
	for _, c := range []struct {
		name   string
		run    func(*Cellar)
		costly bool
	}{
		{"snapshot is exact under writers", snapshotIsExact, true},
		{"snapshot leaves out changes-only tables", snapshotLeavesOutLogs, false},
		{"snapshot passes on the receiver's error", snapshotPassesOnErrors, false},
		{"same value in snapshot and stream", sameValues, false},
		{"interleaved commits", interleavedCommits, false},
		{"rollback and savepoints", rollbacks, false},
		{"key change, delete and truncate", removals, false},
		{"only what is selected", onlySelected, false},
		{"resumes from every checkpoint", resumes, false},
		{"large transaction in parts", largeTransaction, true},
		{"ticks", ticks, false},
		{"slow consumer", slowConsumer, true},
		{"Next ends with its context", nextEnds, false},
		{"audit is exact under writers", auditIsExact, true},
		{"audit of a stopped bridge", auditWithoutStream, false},
		{"audit of rows alone", auditOfRows, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.costly {
				servertest.OnlyInMatrix(t)
			}
			db, open := relay(t)
			c.run(NewCellar(t, db, open))
		})
	}
}
