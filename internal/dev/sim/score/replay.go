package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/memledger"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// outcome is the ledger that was made of a year. The position in an event's
// evidence is the index of a transaction.
type outcome struct {
	events   []ledger.Event
	rests    []rest
	findings []translate.Finding
}

// A rest is a moment at which nobody is typing and no window is open, given by
// how many transactions and events came before it.
type rest struct{ transactions, events int }

// restsAfter reports whether the app rests after the transaction at an index.
func (y *year) restsAfter(i int, window time.Duration) bool {
	return i+1 == len(y.transactions) || y.seenAt(i+1).Add(-y.Poll).Sub(y.seenAt(i)) > quiet(window)
}

// seenAt is when the bridge learns of the transaction at an index.
func (y *year) seenAt(i int) time.Time {
	if y.Poll == 0 {
		return y.transactions[i].Time
	}
	return y.transactions[i].Time.Truncate(y.Poll).Add(y.Poll)
}

func quiet(window time.Duration) time.Duration { return max(2*window, 10*time.Minute) }

// replay puts a year through the translator on the year's own clock. After each
// transaction for which restart is true, a new translator takes over from what
// the last one saved. It may be nil.
func (y *year) replay(mapped mapping.Mapping, restart func() bool) (outcome, error) {
	plan, err := y.compile(mapped)
	if err != nil {
		return outcome{}, err
	}
	book, saved := &memledger.Ledger{}, map[string][]byte{}
	translator, err := translate.New(plan, book, nil)
	if err != nil {
		return outcome{}, err
	}
	selections := plan.Selections()
	translator.BeginSnapshot(plan)
	err = apply(translator,
		capture.Batch{Changes: app.Changes(y.opening, selections, true), More: true},
		capture.Batch{Checkpoint: capture.Checkpoint{Position: "snapshot"}, Time: cellar.Opened})
	if err != nil {
		return outcome{}, err
	}

	var rests []rest
	var changes []capture.Change
	for i, transaction := range y.transactions {
		changes = append(changes, app.Changes(transaction.Statements, selections, false)...)
		seen := y.seenAt(i)
		if y.Poll > 0 && i+1 < len(y.transactions) && y.seenAt(i+1).Equal(seen) {
			continue
		}
		at := capture.Checkpoint{Position: strconv.Itoa(i)}
		batches := []capture.Batch{{Changes: changes, Checkpoint: at, Time: seen}}
		changes = nil
		resting := y.restsAfter(i, mapped.Pairing.Window)
		if resting {
			batches = append(batches, capture.Batch{Checkpoint: at, Time: seen.Add(quiet(mapped.Pairing.Window)), CaughtUp: true})
		}
		if y.Poll > 0 {
			batches = slices.Insert(batches, 0, capture.Batch{Time: seen.Add(-y.Poll)})
			for i := range batches {
				batches[i].Origin = capture.FromPoll
			}
		}
		if err := apply(translator, batches...); err != nil {
			return outcome{}, fmt.Errorf("%s: %w", transaction.Work.Entry, err)
		}
		if resting {
			rests = append(rests, rest{i + 1, len(book.Events)})
		}
		if restart != nil && restart() {
			if err := save(translator, saved); err != nil {
				return outcome{}, err
			}
			if translator, err = translate.New(plan, book, saved); err != nil {
				return outcome{}, err
			}
		}
	}
	findings := slices.SortedFunc(maps.Values(book.Findings), func(a, b translate.Finding) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return outcome{book.Events, rests, findings}, nil
}

func (y *year) compile(mapped mapping.Mapping) (*mapping.Plan, error) {
	names, err := mapped.Tables()
	if err != nil {
		return nil, err
	}
	var tables []capture.Table
	for _, name := range names {
		for _, table := range y.Shape.Tables() {
			if table.Name == name {
				tables = append(tables, table)
			}
		}
	}
	return mapping.Compile(mapped, tables)
}

func apply(translator *translate.Translator, batches ...capture.Batch) error {
	for _, batch := range batches {
		if err := translator.Apply(batch); err != nil {
			return err
		}
	}
	return nil
}

func save(translator *translate.Translator, state map[string][]byte) error {
	return translator.Save(func(key string, value []byte) error {
		if value == nil {
			delete(state, key)
		} else {
			state[key] = slices.Clone(value)
		}
		return nil
	})
}

// baseline is the ledger of a tool that calls every update an adjust.
func (y *year) baseline(window time.Duration) outcome {
	var out outcome
	book := func(kind ledger.Kind, position string, v *cellar.Vessel, change ledger.Volume) {
		out.events = append(out.events, ledger.Event{
			Seq: int64(len(out.events) + 1), Kind: kind, Basis: ledger.Unexplained, Evidence: ledger.Evidence{Position: position},
			Postings: []ledger.Posting{{Account: ledger.AccountVessel, Vessel: v.Name, Volume: change}},
		})
	}
	for _, leg := range y.books {
		book(ledger.KindOpeningBalance, "snapshot", leg.Vessel, leg.After.Volume)
	}
	booked := map[*app.Work]bool{}
	for i, transaction := range y.transactions {
		for _, leg := range transaction.Work.Entry.Legs {
			if leg.Change() != 0 && !booked[transaction.Work] {
				book(ledger.KindAdjust, strconv.Itoa(i), leg.Vessel, leg.Change())
			}
		}
		booked[transaction.Work] = true
		if y.restsAfter(i, window) {
			out.rests = append(out.rests, rest{i + 1, len(out.events)})
		}
	}
	return out
}
