package sinktest

import (
	"testing"

	"github.com/cellarledger/cellarledger/sink"
)

// Opener opens one log, anew on each call, as separate processes would.
type Opener func() sink.Log

// Run runs the suite. For each case, place picks a spot where no log exists yet.
func Run(t *testing.T, place func(*testing.T) Opener) {
	for name, test := range map[string]func(*testing.T, Opener){
		"a missing log is empty":            missingIsEmpty,
		"a commit is all or nothing":        allOrNothing,
		"readers see whole commits":         wholeCommits,
		"close discards the open commit":    closeDiscards,
		"entries are put and forgotten":     putAndForget,
		"a commit has many parts":           manyParts,
		"reading starts at any offset":      offsets,
		"a follower sees each event once":   following,
		"a reader's error ends the read":    readerError,
		"records must extend the head":      mustExtend,
		"entries have a largest size":       largestEntries,
		"a displaced writer is harmless":    fencing,
		"racing writers keep one chain":     racingWriters,
		"a claim is renewed and given up":   claims,
		"a growing commit is a life sign":   growingCommit,
		"requests count once, in order":     requestsInOrder,
		"outcomes outlive their writer":     outcomesOutlive,
		"a dump has entries and outcomes":   dumping,
		"a request has only one outcome":    oneOutcome,
		"await waits for a settled outcome": awaiting,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, place(t))
		})
	}
}
