package report

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/ledger"
)

// Wine that is sweetened, fortified or ameliorated leaves its column whole, and comes back
// with the addition in its new one. An app has the work and the new alcohol in two rows,
// which are written in either order, so each looks for the other among the lot's entries.

// alcoholFirst is how long before a treatment its lot may have been given the new alcohol.
const alcoholFirst = 24 * time.Hour

// treat completes the pair of lines for each lot that got an addition in the entries from first on.
func (f *form) treat(j *journal, e *ledger.Event, parts []*part, first int) {
	for _, p := range parts {
		var line excise.Line
		for _, entry := range j.moves[first:] {
			if entry.of(p) && entry.Volume > 0 && entry.Line.UsedOn() != 0 {
				line = entry.Line
			}
		}
		if line == 0 {
			continue
		}
		base := p.filled()
		for i := first; i < len(j.moves); i++ {
			entry := &j.moves[i]
			if !entry.of(p) || entry.Volume < 0 {
				continue
			}
			if entry.Account != accountInBond {
				base -= entry.Volume
			}
			// Wine that came from another column has left that one for the treatment.
			if entry.Account == "" && !slices.Contains(notWine, entry.Other) {
				entry.Line, j.moves[i-1].Line = line, line.UsedOn()
			}
		}
		f.pass(j, e, p, line, base)
		for i := first; i < len(j.moves); i++ {
			if j.moves[i].of(p) && j.moves[i].Line == line {
				f.produced[p.id] = append(f.produced[p.id], i)
			}
		}
	}
}

// pass takes the wine that was treated out on one line, and back in on the other.
func (f *form) pass(j *journal, e *ledger.Event, p *part, line excise.Line, volume ledger.Volume) {
	through := func(from *part, volume ledger.Volume) {
		if volume > 0 {
			j.enter(e, from, -volume, "", p.group)
			j.enter(e, p, volume, "", from.group)
			j.moves[len(j.moves)-2].Line, j.moves[len(j.moves)-1].Line = line.UsedOn(), line
		}
	}
	for _, i := range f.reclassed[p.id] {
		if in := j.moves[i]; in.of(p) && in.Group == p.group && e.EventTime.Sub(in.Time) <= alcoholFirst && volume > 0 {
			taken := min(volume, in.Volume)
			j.moves[i-1].add(taken)
			j.moves[i].add(-taken)
			through(&part{lot: j.moves[i-1].lot, place: p.place, vessels: p.vessels}, taken)
			volume -= taken
		}
	}
	through(p, volume)
}

// reclass has what treatments produced of a lot stand in the class that entry i gives the lot, in place of a change of class.
func (f *form) reclass(j *journal, i int) {
	in := j.moves[i]
	for _, at := range slices.Backward(f.produced[in.LotID]) {
		made := j.moves[at]
		taken := min(made.Volume, j.moves[i].Volume)
		if made.place != in.place || made.Group != in.Other || taken <= 0 {
			continue
		}
		j.moves[i-1].add(taken)
		j.moves[i].add(-taken)
		j.moves[at].add(-taken)
		made.add(taken - made.Volume)
		made.Group, made.lot = in.Group, in.lot
		j.moves = append(j.moves, made)
		// The wine that was used stands just before what it became, and names the class that it went to.
		if made.Account == "" && j.moves[at-1].Line == made.Line.UsedOn() {
			used := j.moves[at-1]
			j.moves[at-1].add(taken)
			used.add(-taken - used.Volume)
			used.Other = in.Group
			j.moves = append(j.moves, used)
		}
	}
	f.reclassed[in.LotID] = append(f.reclassed[in.LotID], i)
}
