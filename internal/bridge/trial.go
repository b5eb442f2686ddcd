package bridge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// doubtsTold is how many of the snapshot's findings a trial keeps.
const doubtsTold = 10

// Trial is what a mapping makes of the source as it is now.
type Trial struct {
	// Vessels have their volumes as the app stores them. The fullest is first.
	Vessels []TriedVessel
	// Past is zero without a log. Summed says that the volumes are the log's own sum.
	Past   translate.Replay
	Summed bool
	// Failures are the parts of the mapping that fail on every row, and Doubts what else speaks against it.
	Failures []error
	Doubts   []string
}

// TriedVessel is a vessel of a [Trial]. Its capacity is zero if that is not known.
type TriedVessel struct {
	Name             string
	Stored, Capacity ledger.Volume
}

// Try rehearses a first snapshot, and adds up the app's logs. It leaves nothing behind.
func Try(ctx context.Context, cfg *config.Config, source capture.Source, plan *Plan, options Options) (*Trial, error) {
	today, compiled := *plan, *plan.Plan
	compiled.Mapping.HistorySince, today.Plan = time.Time{}, &compiled
	r := &rehearsal{bridge: newBridge(cfg, options), each: func(*ledger.Event) error { return nil }}
	r.plan = &today
	defer r.close()
	if err := r.begin(ctx, &state.Saved{}, ""); err != nil {
		return nil, err
	}
	var doubts []string
	unbookable := 0
	r.ledger.raised = func(f translate.Finding) {
		if f.Kind == translate.Unbookable {
			unbookable++
		}
		if len(doubts) < doubtsTold && (f.Kind == translate.VesselGone || f.Kind == translate.Unbookable) {
			doubts = append(doubts, f.Message)
		}
	}
	trial, err := r.opening(ctx, source)
	if err != nil {
		return nil, err
	}
	if unbookable > 0 && trial.Total() == 0 && len(trial.Failures) == 0 {
		trial.Failures = append(trial.Failures, cfg.Locate(&mapping.Error{Path: "volumes", Problem: "no row with wine can be read. " + doubts[0]}))
	}
	if trial.Total() == 0 && len(trial.Vessels) > 0 && trial.Past.Unexplained > 0 {
		doubts = append(doubts, "No vessel has wine, though the log says otherwise. Check `where` under `volumes`.")
	}
	trial.Doubts = append(doubts, trial.Doubts...)
	return trial, nil
}

// Total is the wine of all vessels.
func (t *Trial) Total() (total ledger.Volume) {
	for _, v := range t.Vessels {
		total += v.Stored
	}
	return total
}

// opening rehearses the first snapshot, and then reads the old rows of the logs. A run
// may never do that, so otherwise a mistake in how they are mapped would show only in the ledger.
func (r *rehearsal) opening(ctx context.Context, source capture.Source) (*Trial, error) {
	rows := beginSnapshot(r.translator, r.plan, r.Log)
	failures, stop := r.translator.Failures()
	defer stop()
	past, err := rows.wantPast(ctx)
	if err != nil {
		return nil, err
	}
	defer past.Close()
	var doubts []string
	err = source.Audit(ctx, rows.tables, capture.Auditor{Row: rows.take})
	if err != nil && rows.taken == 0 && !r.plan.hasHistory() {
		// A log may be too long to poll whole, or its topic may have expired. A run does without its old rows.
		doubts, rows.tables = []string{fmt.Sprintf("The old rows of the app's log were not tried: %s.", err)}, r.plan.Selections()
		err = source.Audit(ctx, rows.tables, capture.Auditor{Row: rows.take})
	}
	if err != nil {
		return nil, err
	}
	r.ledger.grown = r.ledger.forgetFullPage
	vessels, tell := map[string]TriedVessel{}, r.each
	r.each = func(e *ledger.Event) error {
		if s := e.Subject; s != nil && s.Type == ledger.SubjectVessel && !translate.IsInWork(s.ID) {
			vessels[s.ID] = TriedVessel{Name: s.Name, Capacity: *cmp.Or(s.Capacity, new(ledger.Volume))}
		}
		return tell(e)
	}
	if err := r.endSnapshot(); err != nil {
		return nil, err
	}
	trial := &Trial{Vessels: fullestFirst(vessels, r.translator.Holdings()), Summed: r.plan.Summed(), Doubts: doubts}
	if err := r.replay(trial, past); err != nil {
		return nil, err
	}
	for _, failure := range failures.Total() {
		trial.Failures = append(trial.Failures, r.config.Locate(failure))
	}
	return trial, nil
}

func fullestFirst(vessels map[string]TriedVessel, holdings []translate.Holding) []TriedVessel {
	for _, h := range holdings {
		if v, listed := vessels[h.VesselID]; listed {
			v.Stored += h.Stored
			vessels[h.VesselID] = v
		}
	}
	return slices.SortedFunc(maps.Values(vessels), func(a, b TriedVessel) int {
		return cmp.Or(cmp.Compare(b.Stored, a.Stored), cmp.Compare(a.Name, b.Name))
	})
}

func (r *rehearsal) replay(trial *Trial, past translate.Past) (err error) {
	var stranger string
	r.each = func(e *ledger.Event) error {
		if s := e.Subject; s != nil && s.Type == ledger.SubjectVessel && s.Name == s.ID {
			stranger = cmp.Or(stranger, s.ID)
		}
		return nil
	}
	if trial.Past, err = r.translator.Replay(past); err != nil {
		return err
	}
	if n := trial.Past.Unreadable; n > 0 && trial.Past.Rows == 0 {
		trial.Failures = append(trial.Failures, r.config.Locate(&mapping.Error{Path: "operations", Problem: "no row can be read, such as " + trial.Past.Why}))
	} else if n > 0 {
		trial.Doubts = append(trial.Doubts, fmt.Sprintf("%d logged rows cannot be read, such as %s.", n, trial.Past.Why))
	}
	if unknown := trial.Past.Unknown; len(unknown) > 0 {
		codes, rows := slices.Sorted(maps.Keys(unknown)), 0
		for _, n := range unknown {
			rows += n
		}
		trial.Doubts = append(trial.Doubts, fmt.Sprintf("%d of %d logged rows would state nothing, since `kinds` lacks their codes: %.40q.",
			rows, trial.Past.Rows, codes[:min(len(codes), doubtsTold)]))
	}
	if stranger != "" {
		trial.Doubts = append(trial.Doubts, fmt.Sprintf(
			"The log names vessels that are not listed, such as %.60q. Unless those were deleted, check `from` and `to`.", stranger))
	}
	return nil
}

// AgainstHistory returns why the past that a configuration asks for cannot be rebuilt, or nil. It gets only one try.
func (t *Trial) AgainstHistory(cfg *config.Config) error {
	since := cfg.Mapping.HistorySince
	slip := slices.IndexFunc(t.Vessels, func(v TriedVessel) bool { return v.Capacity > 0 && v.Stored > v.Capacity+v.Capacity/2 })
	var problem string
	switch {
	case since.IsZero():
		return nil
	case since.After(time.Now()):
		problem = "that day has not come yet: give an earlier one"
	case t.Past.Rows > 0 && t.Past.Undated == t.Past.Rows:
		problem = "no row of the log has a time that can be read: correct `time` under `operations`"
	case slip >= 0:
		v := t.Vessels[slip]
		problem = fmt.Sprintf("the past is worked back from today's volumes, and %s has %s of %s: correct its volume or capacity in the app",
			v.Name, cfg.Unit.Amount(v.Stored), cfg.Unit.Amount(v.Capacity))
	default:
		return nil
	}
	return cfg.Locate(&mapping.Error{Path: "history_since", Problem: problem})
}
