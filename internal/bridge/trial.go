package bridge

import (
	"context"
	"fmt"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Of each log of work, so many rows are tried, and so many doubts told in all.
const (
	rowsTried  = 2000
	doubtsTold = 10
)

// Doubts rehearses a first run, and returns what speaks against the mapping.
func Doubts(ctx context.Context, cfg *config.Config, source capture.Source, plan *Plan) (doubts []string, err error) {
	r := &rehearsal{bridge: newBridge(cfg, Options{}), each: func(*ledger.Event) error { return nil }}
	r.plan = plan
	defer r.close()
	if err := r.begin(ctx, &state.Saved{}, ""); err != nil {
		return nil, err
	}
	r.ledger.raised = func(f translate.Finding) {
		if len(doubts) < doubtsTold && (f.Kind == translate.VesselGone || f.Kind == translate.Unbookable) {
			doubts = append(doubts, f.Message)
		}
	}
	if err := r.opening(ctx, source); err != nil {
		return nil, err
	}
	more, err := r.tryWork(ctx, source)
	return append(doubts, more...), err
}

// opening rehearses the first snapshot.
func (r *rehearsal) opening(ctx context.Context, source capture.Source) error {
	r.translator.BeginSnapshot(r.plan.Plan)
	if err := source.Audit(ctx, r.plan.Selections(), capture.Auditor{Row: feedRows(r.translator, r.plan, r.Log)}); err != nil {
		return err
	}
	return r.endSnapshot()
}

// tryWork reads some old rows of the app's logs as if they were new. A run never
// does, so otherwise a mistake in how they are mapped would show only in the ledger.
func (r *rehearsal) tryWork(ctx context.Context, source capture.Source) (doubts []string, err error) {
	for i, table := range r.plan.Selections() {
		if !table.ChangesOnly {
			continue
		}
		rows, err := source.Sample(ctx, table, rowsTried)
		if err != nil {
			return nil, err
		}
		var unread, strangers []string
		r.ledger.raised = func(f translate.Finding) {
			if f.Kind == translate.UnknownCode || f.Kind == translate.Unbookable {
				unread = append(unread, f.Message)
			}
		}
		r.each = func(e *ledger.Event) error {
			if e.Subject != nil && e.Subject.Name == e.Subject.ID {
				strangers = append(strangers, e.Subject.ID)
			}
			return nil
		}
		batch := capture.Batch{Time: r.end.Time}
		for _, row := range rows {
			batch.Changes = append(batch.Changes, capture.Change{Table: i, Op: capture.Insert, New: row})
		}
		if err := r.translator.Apply(batch); err != nil {
			return nil, err
		}
		if len(unread) > 0 {
			doubts = append(doubts, fmt.Sprintf("%d of %d rows of %s would state nothing. %s", len(unread), len(rows), table.Table, unread[0]))
		}
		if len(strangers) > 0 {
			doubts = append(doubts, fmt.Sprintf("Rows of %s name vessels that are not listed, such as %.60q. Unless those were deleted, check `from` and `to`.",
				table.Table, strangers[0]))
		}
	}
	return doubts, nil
}
