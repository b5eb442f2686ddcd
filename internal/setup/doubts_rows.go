package setup

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// settleLinks deals with a lot that is linked to several vessels, and would count in full in each.
func (a *account) settleLinks(s *store) {
	lot := s.volume.via
	if lot == nil {
		return
	}
	first, surplus := map[string]int{}, []string(nil)
	for _, row := range s.counted() {
		earlier, twice := first[lot.values[row]]
		if !twice {
			first[lot.values[row]] = row
			continue
		}
		if len(surplus) == 0 {
			s.doubts = append(s.doubts, fmt.Sprintf("The split of lot %s between %s and %s is not known, since its volume is stored once, in %s.",
				spelledOut(lot).values[row], a.nameAt(s.spot.at[earlier]), a.nameAt(s.spot.at[row]), s))
		}
		surplus = append(surplus, cmp.Or(s.rows.key, s.spot.choices[0].column).values[row])
	}
	if len(surplus) == 0 {
		return
	}
	if s.rows.key != nil {
		s.hidden = append(s.hidden, amongst(s.rows.key, surplus).because("these links would count a lot a second time"))
	}
	const fix = " The draft has each such lot in its first vessel alone. Link each lot to one vessel in the app, or open with a count."
	a.open = append(a.open, s.doubts[len(s.doubts)-1]+fix)
	a.addUp()
}

func (c *cellar) nameAt(vessel int) string {
	if vessel < 0 {
		return "no vessel"
	}
	return c.names[vessel]
}

// settleMarks deals with flags, states and times that no name explains, and that may mean that a row's wine is gone.
func (a *account) settleMarks(s *store) {
	for _, k := range filter(s.hidden, func(k *condition) bool { return k.why == "" }) {
		k.why = "so it gives the figures of " + a.stock.File
		if !k.column.isMark() && !a.isWhollyReported() {
			a.confirm(fmt.Sprintf("%s has no wine where %s, by the few vessels of %s.", s.rows.name, k, a.stock.File), "change `where` under `volumes`")
		}
	}
	suspects := collect(s.rows.candidates(), func(k *condition) suspect { return a.suspect(s, k) })
	worst := best(suspects, func(k suspect) float64 { return points(k.condition != nil, 10+k.gain+1/(1+k.litres)) })
	if worst.condition == nil {
		return
	}
	why := "the wine of those rows is not in " + cmp.Or(a.stock, &Stock{}).File
	if !worst.sure {
		text := fmt.Sprintf("The rows of %s where %s hold %s L. Is that wine in the cellar?", s.rows.name, worst.condition, figure(worst.litres))
		if a.ask(text, fmt.Sprintf("add %s to `where` under `volumes`", noneOf([]*condition{worst.condition})), "yes", "no") == 0 {
			return
		}
		why = "as you said"
	}
	s.hidden = append(s.hidden, worst.because(why))
	a.addUp()
}

// hiding returns the account with further rows of one store hidden.
func (a *account) hiding(s *store, k *condition) *account {
	b, narrowed := *a, *s
	narrowed.hidden = append(slices.Clone(s.hidden), k)
	b.stores = slices.Clone(a.stores)
	b.stores[slices.Index(a.stores, s)] = &narrowed
	b.addUp()
	return &b
}

// settleUnplaced deals with rows that have wine and no vessel. Many apps leave a figure on a lot that has gone.
func (a *account) settleUnplaced(s *store) {
	vessel, figures := s.spot.choices[0].column, s.units.inLitres(s.volume.numbers())
	litres := 0.0
	for _, row := range filter(s.counted(), func(row int) bool { return s.spot.at[row] < 0 }) {
		litres += figures[row] * cmp.Or(s.size, a.factor)
	}
	if math.Abs(litres) < 0.01 {
		return
	}
	placed := s.spot.isGiven()
	unplaced := &condition{column: vessel, holds: "!(" + placed + ")", fails: placed, hits: collect(s.spot.at, func(at int) bool { return at < 0 })}
	if a.isNearlyReported() {
		s.hidden = append(s.hidden, unplaced.because("wine without a vessel is not in "+a.stock.File))
		return
	}
	text := fmt.Sprintf("Rows of %s have %s L and no vessel. Is that wine in the cellar?", s.rows.name, figure(litres))
	if a.ask(text, "add "+placed+" to `where` under `volumes`", "yes", "no") == 1 {
		s.hidden = append(s.hidden, unplaced.because("as you said"))
	}
}

// A suspect is a mark on some rows whose wine may be gone.
type suspect struct {
	*condition
	// gain is the vessels that come right without those rows, and litres their wine.
	gain, litres float64
	sure         bool
}

// suspect returns the zero value if nothing speaks against the rows that a condition picks.
func (a *account) suspect(s *store, k *condition) suspect {
	mark := k.column
	if !mark.isMark() || mark.via != nil || mark == s.volume {
		return suspect{}
	}
	b := a.hiding(s, k)
	if b.room.filled == 0 || math.Abs(a.total()-b.total()) < tiny || b.reported.exact < a.reported.exact {
		return suspect{}
	}
	// A vessel with wine and no logged work is right too, once that wine is hidden.
	replayed := b.goal().fit(sumOf(a.readings, len(a.names)))
	gain := points(a.replayed.bearsOut(), float64(a.replayed.missed()-replayed.missed())) + float64(a.room.over-b.room.over)

	strange, isState := a.isStrange(mark), mark.words.Has(vocabulary.State)
	known := mark.words.Has(vocabulary.Dictionary) && !isState
	unreported := a.meetsReport() && !a.isWhollyReported() && b.isWhollyReported() && 4*b.room.filled >= 3*a.room.filled
	untested := !a.replayed.bearsOut() && !a.meetsReport() && 2*b.room.filled >= a.room.filled
	switch {
	case unreported && (!known || gain > 0):
	case gain > 0 && (strange || isState || a.room.over > b.room.over+1):
	case untested && strange && (isFlag(mark) || mark.isTime()):
	default:
		return suspect{}
	}
	sure := unreported && (gain > 0 || gain == 0 && strange)
	return suspect{k, gain + points(unreported, 2), a.total() - b.total(), sure}
}
