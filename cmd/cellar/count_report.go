package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// report prints a count's vessels, and says what became of it.
func (l *loader) report(notices []string, counted time.Time, planned proposal.CountPlan, outcome inbox.Outcome) error {
	for _, notice := range notices {
		l.say("%s", notice)
	}
	if err := l.output(l.site, l.formats.format()).Tally(planned.Lines, appUnit(l.site.Config.Mapping)); err != nil {
		return err
	}
	var words render.Words
	var overfull, outranked []string
	toType := 0
	for _, line := range planned.Lines {
		if line.Overfull {
			overfull = append(overfull, line.Vessel)
		}
		if line.Outranked {
			outranked = append(outranked, line.Vessel)
		}
		if line.ToType != nil {
			toType++
		}
	}
	if overfull != nil {
		l.say("Counted above its capacity: %s.", words.Some(overfull))
	}
	if outranked != nil {
		l.say("Dipped or emptied since the count, so today's volume stays and the adjust of that day takes the difference: %s.", words.Some(outranked))
	}
	if planned.NewLots != nil {
		l.say("The app has no lot called %s.", words.Some(planned.NewLots))
	}
	if planned.Uncounted != nil {
		l.say("Left as they are, with wine and without a row in the file: %s.", words.Some(planned.Uncounted))
	}
	if planned.SameDay > 0 && planned.Events > 0 {
		l.say("The count is taken to have in it the %s of the 24 hours before it. If it was taken earlier, give the time with --at.",
			show.Count(planned.SameDay, "movement"))
	}
	switch at := l.clock(counted); {
	case planned.Events == 0 || !l.dryRun && outcome.First == 0:
		l.say("The ledger has this count of %s already, so nothing was booked.", at)
	case l.dryRun:
		l.say("This is a preview of the count of %s. Without --dry-run it books %s.", at, show.Count(planned.Events, "event"))
	default:
		l.say("Booked the count of %s, in events %d to %d.", at, outcome.First, outcome.Last)
	}
	if toType > 0 && !l.dryRun {
		l.say("The app still has another volume for %s. Type in the last column: that books nothing more.", show.Count(toType, "vessel"))
	}
	return nil
}

// appUnit is the one in which the app stores all volumes, or else litres.
func appUnit(m mapping.Mapping) *units.Unit {
	if len(m.Volumes) == 0 || slices.ContainsFunc(m.Volumes, func(v mapping.VolumeTable) bool { return v.Unit != m.Volumes[0].Unit }) {
		return units.Litre
	}
	unit, _ := units.Named(m.Volumes[0].Unit)
	return cmp.Or(unit, units.Litre)
}
