package main

import (
	"encoding/json"
	"testing"

	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
)

func TestReviewListsFindingsOldestFirst(t *testing.T) {
	newShelf(t).want(exitDone, "review", "no events yet")
	s := tankTwelve(t)
	s.want(exitDone, "review", "nothing to review")

	var batch sink.Batch
	for _, f := range []translate.Finding{
		{ID: "a", Kind: translate.Overfull, Time: marchAt(9, 8, 0), VesselID: "tanks/T12", Vessel: "T12", Seq: 10, Message: "T12 holds more than its capacity"},
		{ID: "b", Kind: translate.UnknownCode, Time: marchAt(5, 8, 0), Table: "operations", Key: "7", Message: `the code "PUMP" is not in kinds`},
	} {
		value, err := json.Marshal(f)
		s.check(err)
		batch.Entries = append(batch.Entries, sink.Entry{Key: "finding/" + f.ID, Value: value})
	}
	s.commit(batch)
	s.golden("review", "review", "review --json", "review --csv")
}
