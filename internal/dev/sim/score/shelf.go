package score

import (
	"cmp"
	"context"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/dev/memledger"
	"github.com/cellarledger/cellarledger/internal/dev/sim/memlog"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
)

// shelf is a log in memory with its projection, which is what review reads.
type shelf struct {
	head   ledger.Head
	past   memledger.Ledger
	writer sink.Writer
	store  *projection.Store
}

func newShelf() (*shelf, error) {
	log := memlog.New()
	writer, err := log.Acquire(context.Background(), sink.Claim{Writer: "score"})
	if err != nil {
		return nil, err
	}
	store, err := projection.Open("", log)
	return &shelf{writer: writer, store: store}, err
}

// add appends events as one commit.
func (s *shelf) add(events []ledger.Event) error {
	var batch sink.Batch
	for _, event := range events {
		record, err := s.head.Append(&event, cmp.Or(event.Evidence.CommitTime, event.RecordedTime), &s.past)
		if err != nil {
			return err
		}
		s.past.Events = append(s.past.Events, event)
		batch.Records = append(batch.Records, record)
	}
	ctx := context.Background()
	return cmp.Or(s.writer.Append(ctx, batch), s.writer.Commit(ctx), s.store.CatchUp(ctx))
}

// offers returns the proposals that have something to book.
func (s *shelf) offers(findings []translate.Finding, decided map[string]proposal.Decision) ([]proposal.Proposal, error) {
	drafts, err := proposal.Drafts(s.store, findings, decided, units.Litres)
	return slices.DeleteFunc(drafts, func(p proposal.Proposal) bool { return p.Draft == nil }), err
}
