package proposal

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Book is the ledger as proposals are held against it: a past, with events on top that the projection does
// not have. Those are the earlier lines of a work order, or what the writer has yet to commit. It
// is safe for concurrent use, but for [Book.Add].
type Book struct {
	store *cache
	past  past
	// head is the last event of the past. The added ones have the seqs that booking them now would give.
	head       int64
	added      []ledger.Event
	reversedBy map[int64]int64
	// byVessel has the places of the added events that post to a vessel or read it.
	byVessel map[string][]int
}

// NewBook returns the ledger as a projection has it. It is good until that catches up.
func NewBook(store *projection.Store) *Book {
	c := newCache(store)
	return bookOver(c, c, store.Head().Seq)
}

func bookOver(p past, store *cache, head int64) *Book {
	return &Book{store: store, past: p, head: head, reversedBy: map[int64]int64{}, byVessel: map[string][]int{}}
}

// Last returns the seq of the last event.
func (b *Book) Last() int64 { return b.head + int64(len(b.added)) }

// Add puts some events at the end.
func (b *Book) Add(events []ledger.Event) {
	for _, e := range events {
		e.Seq = b.Last() + 1
		if e.Reverses != nil {
			b.reversedBy[*e.Reverses] = e.Seq
		}
		for _, id := range vesselsOf(&e) {
			b.byVessel[id] = append(b.byVessel[id], len(b.added))
		}
		b.added = append(b.added, e)
	}
}

// vesselsOf returns the vessels that an event posts to or reads, each once.
func vesselsOf(e *ledger.Event) (ids []string) {
	if e.Reading != nil {
		ids = append(ids, e.Reading.VesselID)
	}
	for _, p := range e.Postings {
		if p.VesselID != "" {
			ids = append(ids, p.VesselID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Event implements [ledger.Past].
func (b *Book) Event(seq int64) (ledger.Event, int64, error) {
	if seq > b.head && seq <= b.Last() {
		return b.added[seq-b.head-1], b.reversedBy[seq], nil
	}
	e, reversedBy, err := b.past.Event(seq)
	return e, cmp.Or(reversedBy, b.reversedBy[seq]), err
}

// History is like [projection.Store.History].
func (b *Book) History(vesselID string) ([]projection.Entry, error) {
	entries, err := b.past.History(vesselID)
	places := b.byVessel[vesselID]
	if len(places) == 0 {
		return entries, err
	}
	entries = append(make([]projection.Entry, 0, len(entries)+len(places)), entries...)
	for _, at := range places {
		entries = append(entries, projection.Entry{Event: b.added[at]})
	}
	for i := range entries {
		entries[i].ReversedBy = cmp.Or(entries[i].ReversedBy, b.reversedBy[entries[i].Seq])
	}
	slices.SortStableFunc(entries, func(a, b projection.Entry) int { return a.EventTime.Compare(b.EventTime) })
	return entries, err
}

// VesselSteps is like [projection.Store.VesselSteps].
func (b *Book) VesselSteps(vesselID string) ([]projection.Step, error) {
	steps, err := b.past.VesselSteps(vesselID)
	places := b.byVessel[vesselID]
	if len(places) == 0 {
		return steps, err
	}
	steps = append(make([]projection.Step, 0, len(steps)+len(places)), steps...)
	for _, at := range places {
		if e := &b.added[at]; e.Reverses == nil && len(e.Postings) > 0 {
			steps = append(steps, projection.Step{Seq: e.Seq, Time: e.EventTime, Kind: e.Kind, VesselID: vesselID, Volume: changeOf(e, vesselID)})
		}
	}
	steps = slices.DeleteFunc(steps, func(s projection.Step) bool { return b.reversedBy[s.Seq] != 0 })
	slices.SortStableFunc(steps, func(a, b projection.Step) int { return a.Time.Compare(b.Time) })
	return steps, err
}

// changeOf returns by how much an event changes a vessel.
func changeOf(e *ledger.Event, vesselID string) (change ledger.Volume) {
	for i := range e.Postings {
		if e.Postings[i].VesselID == vesselID {
			change += e.Postings[i].Volume
		}
	}
	return change
}

// standing returns an event that has not been reversed.
func (b *Book) standing(seq int64) (*ledger.Event, error) {
	e, reversedBy, err := b.Event(seq)
	switch {
	case errors.Is(err, projection.ErrNoEvent):
		return nil, refuse("there is no event %d; the ledger ends at %d", seq, b.head)
	case err != nil:
		return nil, err
	case reversedBy != 0:
		return &e, refuse("event %d has been reversed already, by event %d", seq, reversedBy)
	}
	return &e, nil
}

// adjust returns an adjust that has not been reversed.
func (b *Book) adjust(seq int64) (*ledger.Event, error) {
	e, err := b.standing(seq)
	if e != nil && e.Kind != ledger.KindAdjust {
		return nil, refuse("event %d is no adjust, but has the kind %s; a vessel's history lists its adjusts", seq, e.Kind)
	}
	return e, err
}

// gap returns an adjust or, once parts of it are explained, the one that has what is left. So a gap goes by its first seq for good.
func (b *Book) gap(seq int64) (*ledger.Event, error) {
	first, err := b.adjust(seq)
	if first == nil || err == nil {
		return first, err
	}
	vesselID, _ := gapOf(first)
	entries, err := b.History(vesselID)
	if err != nil {
		return nil, err
	}
	// One that replaces nothing was booked when all had been explained, and some of that was reversed.
	kin := map[string]bool{"": true, strconv.FormatInt(seq, 10): true}
	for _, e := range entries {
		byHand := e.Kind == ledger.KindAdjust && e.Evidence.Origin == ledger.OriginPerson
		if !byHand || e.Seq < seq || !e.EventTime.Equal(first.EventTime) || !kin[facts.Of(&e.Event, facts.Replaces)] {
			continue
		}
		if e.ReversedBy == 0 && isUnexplained(&e.Event) {
			return &e.Event, nil
		}
		kin[strconv.FormatInt(e.Seq, 10)] = true
	}
	return nil, refuse("nothing is left of adjust %d: it has been explained in full, or reversed", seq)
}

// firstOf returns a seq that a gap can go by in a stored draft: its own, or that of the real adjust which earlier lines have replaced.
func (b *Book) firstOf(adjust *ledger.Event) int64 {
	seq := adjust.Seq
	for seq > b.head && seq <= b.Last() {
		seq, _ = strconv.ParseInt(facts.Of(&b.added[seq-b.head-1], facts.Replaces), 10, 64)
	}
	return seq
}

// GapLeft returns the adjust that has what is still unexplained of one that was replaced, or nil.
func GapLeft(store *projection.Store, seq int64) (*ledger.Event, error) {
	left, err := NewBook(store).gap(seq)
	if errors.Is(err, ErrImpossible) || err == nil && left.Seq == seq {
		return nil, nil
	}
	return left, err
}
