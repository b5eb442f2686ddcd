// Package memledger is a ledger in memory, for running the translator without a
// log. It holds every event to the same contract and chain as a log does.
package memledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Ledger is a [translate.Ledger]. Its zero value is an empty one.
type Ledger struct {
	// Events are in seq order, each recorded at its commit time.
	Events   []ledger.Event
	Findings map[string]translate.Finding

	head       ledger.Head
	byRow      map[[2]string][]int64
	reversedBy map[int64]int64
}

// New returns an empty ledger.
func New() *Ledger { return &Ledger{} }

// Append checks an event and keeps it.
func (l *Ledger) Append(e *ledger.Event) error {
	if _, err := l.head.Append(e, e.Evidence.CommitTime, l); err != nil {
		return err
	}
	if l.byRow == nil {
		l.byRow, l.reversedBy = map[[2]string][]int64{}, map[int64]int64{}
	}
	l.Events = append(l.Events, translate.Keep(e))
	if e.Reverses != nil {
		l.reversedBy[*e.Reverses] = e.Seq
	}
	for _, row := range e.Evidence.Rows {
		if name := [2]string{row.Table, row.Key}; facts.Books(e, row) && !slices.Contains(l.byRow[name], e.Seq) {
			l.byRow[name] = append(l.byRow[name], e.Seq)
		}
	}
	return nil
}

// Event returns an event, and the seq of its reversal or else 0.
func (l *Ledger) Event(seq int64) (ledger.Event, int64, error) {
	if seq < 1 || seq > int64(len(l.Events)) {
		return ledger.Event{}, 0, fmt.Errorf("there is no event %d", seq)
	}
	return l.Events[seq-1], l.reversedBy[seq], nil
}

// Booked returns the standing movements that cite an operation's row.
func (l *Ledger) Booked(table, key string) ([]ledger.Event, error) {
	var events []ledger.Event
	for _, seq := range l.byRow[[2]string{table, key}] {
		if l.reversedBy[seq] == 0 {
			events = append(events, l.Events[seq-1])
		}
	}
	return events, nil
}

// Since returns the standing events that post to a vessel from a time on.
func (l *Ledger) Since(vesselID string, from time.Time) (events []ledger.Event, _ error) {
	for i := range l.Events {
		e := &l.Events[i]
		posts := slices.ContainsFunc(e.Postings, func(p ledger.Posting) bool { return p.VesselID == vesselID })
		if posts && e.Reverses == nil && l.reversedBy[e.Seq] == 0 && !e.EventTime.Before(from) {
			events = append(events, *e)
		}
	}
	return events, nil
}

// Raise keeps a finding.
func (l *Ledger) Raise(f translate.Finding) {
	if l.Findings == nil {
		l.Findings = map[string]translate.Finding{}
	}
	l.Findings[f.ID] = f
}

// Clear drops a finding.
func (l *Ledger) Clear(id string) { delete(l.Findings, id) }
