package setup

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

func (a *account) write(d *document) {
	d.list("vessels", "The tables that list vessels.", entries(a.lists, a.vesselEntry))
	d.list("lots", "The tables that list lots.", entries(a.lotLists(), a.lotEntry))
	d.list("volumes", "The rows that store how much wine there is now.", entries(a.stores, a.volumeEntry))
	d.list("temperatures", "Thermometers. Each vessel's latest value corrects its litres to 20 °C.", entries(a.App.tables, a.sensorEntry))
	about := "The app's own logs of work. Codes that already are kinds, such as rack, need no entry."
	if len(a.stores) == 0 {
		about = "The app stores no volumes, and adds up its log: that is the book. " + a.evidence() + "."
	}
	d.list("operations", about, entries(a.read(), a.operationEntry))
	a.leftOut(d)
	d.pairing(a.window())
	d.list("rules", rulesComment, a.rules().entries())
}

func (a *account) volumeEntry(s *store) *entry {
	t, e := s.rows, &entry{}
	e.rows(t)
	a.link(e, "vessel", s.spot.exprIn)
	if lot, list := a.lotOf(s); lot != nil {
		a.lotLink(e, lot.pointer(), list)
	}
	unit, factor := unitOfSize(cmp.Or(s.size, a.factor))
	e.text("volume", scaled(s.volume, factor))
	e.remark(a.evidence())
	for _, doubt := range s.doubts {
		e.doubt("%s", doubt)
	}
	e.units(s.units, unit, cmp.Or(s.whySize, a.whySize))
	e.filter(s.hidden)
	state := spelledOut(t.first(named(vocabulary.State)))
	if state != nil && a.listed(t) == nil && !a.meetsReport() &&
		len(a.saying(state.firstValues(), endings.gone, endings.kept)) < max(2, len(state.counts)) {
		e.doubt("%s holds %s. Under `where`, leave out each state in which the wine is no longer there.", state, some(quoted(state.firstValues())))
	}
	e.temperature(temperatureOf(t))
	reinserted := a.listed(t) == nil && !t.words.Has(vocabulary.Lot) && len(a.retired(t.columns, endings)) > 0
	e.remarks(t.columns, changeTime(t, reinserted))
	return e
}

func scaled(c *column, factor float64) string {
	if factor == 1 {
		return c.expr
	}
	return times(c.term(), factor)
}

// evidence says in a line why the volumes are taken to be right.
func (a *account) evidence() string {
	var reasons []string
	if f := a.reported; f.exact > 0 {
		reasons = append(reasons, fmt.Sprintf("it gives %d of %d figures of %s", f.exact, f.vessels, a.stock.File))
	}
	if f := a.replayed; f.bearsOut() {
		reasons = append(reasons, a.replayEvidence())
	}
	if a.room.fullest > 0 && a.room.over+a.room.below == 0 {
		reasons = append(reasons, "each vessel is between empty and full")
	}
	if len(a.stores) > 0 && a.watchedStore(a.stores[0].volume, a.stores[0].spot) > 0 {
		reasons = append(reasons, "it changed with the job that you did")
	}
	return cmp.Or(strings.Join(reasons, "; "), byName)
}

func (a *account) replayEvidence() string {
	return fmt.Sprintf("the log leads to %d of %d volumes", a.replayed.exact, a.replayed.vessels)
}

// leftOut names what a person might expect in the mapping, and will not find there.
func (a *account) leftOut(d *document) {
	var doubts []string
	for _, l := range filter(a.lists, func(l *vesselList) bool { return len(a.stores) > 0 && !a.fills(l) }) {
		doubts = append(doubts, fmt.Sprintf("No volumes were found for the vessels of %s, so they count as empty.", l.table.name))
	}
	for _, r := range filter(a.readings, func(r *reading) bool {
		return r.off && !r.copied && r.with(func(on *reading) { on.off = false }).isPlainWork() && !r.quantity.units.mixed()
	}) {
		doubts = append(doubts, fmt.Sprintf("%s looks like a log of work, but the volumes do not bear it out, so it was left out.", r.table.name))
	}
	unreadable := filter(a.App.tables, func(t *table) bool { return t.unreadable && t.promise() > 0 })
	if len(unreadable) > 0 {
		names := collect(unreadable, func(t *table) string { return t.name })
		doubts = append(doubts, fmt.Sprintf("The rows of %s could not be read, so only names were evidence. This user may lack SELECT.", some(names)))
	}
	for _, doubt := range doubts {
		fmt.Fprintln(d)
		d.doubt("", doubt)
	}
}
