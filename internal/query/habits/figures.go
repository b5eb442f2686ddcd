package habits

import (
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Figures say how well some of the work was captured.
type Figures struct {
	// Entries counts the movements and adjusts that people entered, and Inferred
	// those movements that the app did not state.
	Entries, Inferred int
	// Delays counts the entries by how late they came.
	Delays [Untimed + 1]int
	Latest Delay

	// Adjusts counts the readings that were off the book, and Unexplained those without a known cause.
	Adjusts, Unexplained int
	// Shortage and Surplus are the unexplained litres below and above the book, and
	// Explained the others, either way. None offsets another.
	Shortage, Surplus, Explained ledger.Volume
	// ExplainedSurplus is the part of Explained that was above the book.
	ExplainedSurplus ledger.Volume
	// Largest is the largest unexplained adjust, and LargestSeq its event, or 0.
	Largest    ledger.Volume
	LargestSeq int64
}

// ExplainedShortage is the part of Explained that was below the book.
func (f *Figures) ExplainedShortage() ledger.Volume { return f.Explained - f.ExplainedSurplus }

// Timed counts the entries whose delay is known.
func (f *Figures) Timed() int { return f.Entries - f.Delays[Untimed] }

// Late counts the entries that came more than a day after the work.
func (f *Figures) Late() int { return f.Timed() - f.Delays[WithinDay] }

// figuresOf returns the figures of one movement.
func figuresOf(e *ledger.Event, zone *time.Location) (f Figures) {
	if entered(e) {
		band := Untimed
		if delay, known := delayOf(e, zone); known {
			band = bandOf(delay)
			f.Latest.keepLongest(Delay{delay, e.Seq})
		}
		f.Entries, f.Delays[band] = 1, 1
		if e.Basis == ledger.Inferred && e.Kind != ledger.KindAdjust {
			f.Inferred = 1
		}
	}
	if e.Kind != ledger.KindAdjust {
		return f
	}
	var gap ledger.Volume
	for _, p := range e.Postings {
		if p.Account == ledger.AccountVessel {
			gap += p.Volume
		}
	}
	f.Adjusts = 1
	if e.Basis != ledger.Unexplained {
		f.Explained, f.ExplainedSurplus = gap.Abs(), max(gap, 0)
		return f
	}
	f.Unexplained, f.Shortage, f.Surplus = 1, max(-gap, 0), max(gap, 0)
	f.Largest, f.LargestSeq = gap.Abs(), e.Seq
	return f
}

func (f *Figures) add(other *Figures) {
	f.Entries += other.Entries
	f.Inferred += other.Inferred
	for band, count := range other.Delays {
		f.Delays[band] += count
	}
	f.Latest.keepLongest(other.Latest)
	f.Adjusts += other.Adjusts
	f.Unexplained += other.Unexplained
	f.Shortage += other.Shortage
	f.Surplus += other.Surplus
	f.Explained += other.Explained
	f.ExplainedSurplus += other.ExplainedSurplus
	if other.Largest > f.Largest {
		f.Largest, f.LargestSeq = other.Largest, other.LargestSeq
	}
}
