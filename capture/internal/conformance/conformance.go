package conformance

import (
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// Run runs the suite, one case at a time. database returns an empty database.
// The case that restarts a server starts its own, of the same engine.
func Run(t *testing.T, database func(*testing.T) *servers.Database, open func(capture.Options) (capture.Source, error)) {
	for _, c := range []struct {
		name string
		run  func(*Cellar)
	}{
		{"describes tables", describesTables},
		{"snapshot is exact under writers", snapshotIsExact},
		{"snapshot leaves out changes-only tables", snapshotLeavesOutLogs},
		{"snapshot passes on the receiver's error", snapshotPassesOnErrors},
		{"same value in snapshot and stream", sameValues},
		{"interleaved commits", interleavedCommits},
		{"rollback and savepoints", rollbacks},
		{"key change, delete and truncate", removals},
		{"only what is selected", onlySelected},
		{"resumes from every checkpoint", resumes},
		{"large transaction in parts", largeTransaction},
		{"ticks", ticks},
		{"slow consumer", slowConsumer},
		{"Next ends with its context", nextEnds},
		{"second stream displaces the first", displaces},
		{"server restart", restart},
		{"audit is exact under writers", auditIsExact},
		{"audit of a stopped bridge", auditWithoutStream},
		{"audit of rows alone", auditOfRows},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(NewCellar(t, database(t), open)) })
	}
}
