package render

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/habits"
)

// weakestShown is how many groups of each sort an overview has.
const weakestShown = 5

// Habits prints an overview. A table has the weakest few of each sort of group,
// and JSON and CSV have the total and then all groups.
func (o Output) Habits(r *habits.Report) error {
	if o.Format != Table {
		rows := []habitRow{{"total", habits.Group{Figures: r.Total}}}
		for _, by := range habits.Ways() {
			rows = append(rows, habitRows(r, by)...)
		}
		return flatList(o, rows, func(h habitRow) flatRow { return h.flat(o.fieldUnit()) })
	}
	out := bufio.NewWriter(o.To)
	habitSummary(out, r, o.Unit)
	for _, by := range habits.Ways() {
		weak := slices.DeleteFunc(slices.Clone(r.Groups[by]), func(g habits.Group) bool { return g.Adjusts+g.Late() == 0 })
		if len(weak) == 0 {
			continue
		}
		fmt.Fprintln(out)
		o.habitTable(out, by, weak[:min(len(weak), weakestShown)]).flush()
		if more := len(weak) - weakestShown; more > 0 {
			fmt.Fprintf(out, "and %s more: --by %s\n", countText(more), by)
		}
	}
	delayTable(out, &r.Total)
	return out.Flush()
}

// HabitsBy prints all groups of one sort: weeks in order, and others the weakest first.
func (o Output) HabitsBy(r *habits.Report, by habits.By) error {
	if o.Format != Table {
		return flatList(o, habitRows(r, by), func(h habitRow) flatRow { return h.flat(o.fieldUnit()) })
	}
	out := bufio.NewWriter(o.To)
	o.habitTable(out, by, habitGroups(r, by)).flush()
	return out.Flush()
}

func habitGroups(r *habits.Report, by habits.By) []habits.Group {
	if by != habits.ByWeek {
		return r.Groups[by]
	}
	return slices.SortedFunc(slices.Values(r.Groups[by]), func(a, b habits.Group) int { return cmp.Compare(a.ID, b.ID) })
}

type habitRow struct {
	by habits.By
	habits.Group
}

func habitRows(r *habits.Report, by habits.By) (rows []habitRow) {
	for _, g := range habitGroups(r, by) {
		rows = append(rows, habitRow{by, g})
	}
	return rows
}

func (h habitRow) flat(unit units.Display) flatRow {
	row := flatRow{
		flatText("by", h.by), flatText("id", h.ID), flatText("name", h.Name),
		flatVolume("unexplained_shortage", h.Shortage, unit), flatVolume("unexplained_surplus", h.Surplus, unit), flatVolume("explained", h.Explained, unit),
		flatCount("adjusts", h.Adjusts), flatCount("unexplained", h.Unexplained), flatNumber("largest_seq", seq(h.LargestSeq)),
		flatCount("entries", h.Entries), flatCount("inferred", h.Inferred), flatCount("late", h.Late()),
	}
	for band := range habits.Untimed + 1 {
		row = append(row, flatCount(band.String(), h.Delays[band]))
	}
	return append(row, flatCount("latest_seconds", int64(h.Latest.Duration/time.Second)), flatNumber("latest_seq", seq(h.Latest.Seq)),
		flatVolume("explained_shortage", h.ExplainedShortage(), unit), flatVolume("explained_surplus", h.ExplainedSurplus, unit))
}

func habitSummary(out *bufio.Writer, r *habits.Report, unit units.Display) {
	f := &r.Total
	if f.Unexplained == 0 {
		fmt.Fprintf(out, "Unexplained  nothing, in %s\n", show.Count(f.Adjusts, "adjust"))
	} else {
		fmt.Fprintf(out, "Unexplained  %[1]s %[3]s short and %[2]s %[3]s over, in %[4]s of %[5]s; the largest is event %[6]d\n",
			unit.Format(f.Shortage), unit.Format(f.Surplus), unit, countText(f.Unexplained), show.Count(f.Adjusts, "adjust"), f.LargestSeq)
	}
	switch {
	case f.Entries > 0 && f.Timed() == 0:
		fmt.Fprintln(out, "Late         not known: no entry says when its work was done; map `time` if the app stores it (a poll or a file cannot tell)")
	case f.Late() > 0:
		fmt.Fprintf(out, "Late         %s of %s came over a day after the work; the latest is event %d, after %s\n",
			countText(f.Late()), entryCount(f.Timed(), "timed "), f.Latest.Seq, delayWords(f.Latest.Duration))
	default:
		fmt.Fprintf(out, "Late         none of %s\n", entryCount(f.Timed(), "timed "))
	}
	if f.Inferred > 0 {
		fmt.Fprintf(out, "Inferred     %s of %s, where the app did not say what moved\n", countText(f.Inferred), entryCount(f.Entries, ""))
	}
	if b := r.Bridge; b.HeldUp > 0 {
		fmt.Fprintf(out, "Bridge       %s waited for it over an hour, up to %s (event %d); that makes nobody late\n",
			entryCount(b.HeldUp, ""), delayWords(b.Longest.Duration), b.Longest.Seq)
	}
}

func (o Output) habitTable(out *bufio.Writer, by habits.By, groups []habits.Group) *table {
	columns := []column{{title: strings.ToUpper(string(by))}}
	for _, title := range []string{o.inUnit("SHORT"), "OVER", "EXPLAINED SHORT", "EXPLAINED OVER", "ADJUSTS", "ENTRIES", "INFERRED", "LATE", "LATEST", "SEE EVENT"} {
		columns = append(columns, column{title: title, right: true, optional: true})
	}
	t := newTable(out, columns)
	for _, g := range groups {
		name := cmp.Or(g.Name, "(not named)")
		if by == habits.ByWeek {
			name += ", " + weekDates(g.ID)
		}
		entries, latest, see := countText(g.Entries), "", g.LargestSeq
		if by == habits.ByReason {
			entries = "" // They are the adjusts.
		}
		if g.Late() > 0 {
			latest, see = delayWords(g.Latest.Duration), cmp.Or(see, g.Latest.Seq)
		}
		t.add([]string{
			name, unlessZero(g.Shortage, o.Unit), unlessZero(g.Surplus, o.Unit),
			unlessZero(g.ExplainedShortage(), o.Unit), unlessZero(g.ExplainedSurplus, o.Unit),
			countText(g.Adjusts), entries, countText(g.Inferred), countText(g.Late()), latest, seq(see),
		})
	}
	return t
}

var bandNames = [habits.Untimed + 1]string{"within a day", "within 3 days", "within a week", "within 30 days", "later", "without a time"}

func delayTable(out *bufio.Writer, f *habits.Figures) {
	if f.Timed() == 0 {
		return
	}
	fmt.Fprintln(out)
	t := newTable(out, []column{{title: "ENTERED"}, {title: "ENTRIES", right: true}, {title: "SHARE", right: true}})
	for band, name := range bandNames {
		if n := f.Delays[band]; n > 0 {
			t.add([]string{name, countText(n), fmt.Sprintf("%.1f %%", 100*float64(n)/float64(f.Entries))})
		}
	}
	t.flush()
}

func entryCount(n int, sort string) string {
	if n == 1 {
		return "1 " + sort + "entry"
	}
	return cmp.Or(countText(n), "0") + " " + sort + "entries"
}

// weekDates spells a week such as 2026-W10 as "2 Mar to 8 Mar 2026". Its days are the same in every zone.
func weekDates(name string) string {
	week, err := dates.Period(name, time.UTC)
	if err != nil {
		return name
	}
	return week.From.Format("2 Jan") + " to " + week.Last().Format("2 Jan 2006")
}

// delayWords gives whole hours, or from two days on whole days.
func delayWords(d time.Duration) string {
	if hours := int(d / time.Hour); hours < 48 {
		return show.Count(hours, "hour")
	}
	return show.Count(int(d/(24*time.Hour)), "day")
}
