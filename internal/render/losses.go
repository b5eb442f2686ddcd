package render

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/ledger"
)

// Waterfall prints a report step by step. JSON and CSV have every step. A table
// has those with any wine, and then the ceilings and the variance note.
func (o Output) Waterfall(r *losses.Report) error {
	var (
		lines []waterfallLine
		stock ledger.Volume
	)
	for step := range losses.Closing + 1 {
		stock += r.Total.Change(step)
		lines = append(lines, waterfallLine{step, stock})
	}
	if o.Format != Table {
		return flatList(o, lines, func(l waterfallLine) flatRow { return l.flat(r, o.fieldUnit()) })
	}
	out := bufio.NewWriter(o.To)
	o.lossHeading(out, r)
	t := newTable(out, []column{
		{title: "STEP"}, {title: o.Unit.Title(), right: true}, {title: "SHARE", right: true, optional: true}, {title: "STOCK", right: true},
		{title: "EVENTS", right: true, optional: true}, {title: "LARGEST", optional: true},
	})
	for _, l := range lines {
		if l.step == losses.Closing {
			t.rule()
		}
		if r.Total[l.step] != 0 || l.step.Section() == losses.Stock {
			t.add(l.row(r, o.Unit))
		}
	}
	t.flush()
	if len(r.Ceilings) > 0 {
		fmt.Fprintln(out)
		ceilingTable(out, r.Ceilings, o.Unit)
	}
	o.varianceNote(out, r)
	return out.Flush()
}

// waterfallLine is a step, with the stock that it leaves.
type waterfallLine struct {
	step  losses.Step
	stock ledger.Volume
}

func (l waterfallLine) flat(r *losses.Report, unit units.Display) flatRow {
	unexplained := map[losses.Step]ledger.Volume{losses.Shortage: r.UnexplainedShortage.Volume, losses.Surplus: r.UnexplainedSurplus.Volume}
	return flatRow{
		flatText("step", l.step.String()), flatText("section", l.step.Section()), flatCount("sign", l.step.Sign()),
		flatVolume("", r.Total[l.step], unit), flatVolume("stock", l.stock, unit), flatVolume("unexplained", unexplained[l.step], unit),
		flatCount("events", r.Behind[l.step].Count), flatLargest(r.Behind[l.step]),
	}
}

func (l waterfallLine) row(r *losses.Report, unit units.Display) []string {
	name, volume, share, behind := stepName(l.step), unit.Format(r.Total[l.step]), "", r.Behind[l.step]
	if l.step.Section() == losses.Stock {
		return []string{name, "", "", unit.Format(l.stock), "", ""}
	}
	if l.step.Loses() || l.step == losses.Surplus {
		share = lossShare(r.Total[l.step], r.Total.Handled())
	}
	sign := map[int]string{-1: "-", +1: "+"}[l.step.Sign()]
	return []string{name, sign + volume, share, unit.Format(l.stock), countText(behind.Count), strings.Join(largestSeqs(behind), ", ")}
}

func stepName(step losses.Step) string {
	switch name := show.Spoken(step.String()); {
	case step.Section() == losses.Stock:
		return name + " stock"
	case step.Section() == losses.Loss && step != losses.Other && step != losses.Evaporation:
		return "loss in " + name
	default:
		return name
	}
}

// LossParts prints a waterfall for each lot, class, vessel or period. A table has
// sums of the steps, and JSON and CSV have them all.
func (o Output) LossParts(r *losses.Report, by losses.By) error {
	if o.Format != Table {
		return flatList(o, r.Parts, func(p losses.Part) flatRow { return flatPart(&p, by, o.fieldUnit()) })
	}
	out := bufio.NewWriter(o.To)
	o.lossHeading(out, r)
	columns := []column{{title: strings.ToUpper(string(by))}}
	for _, title := range []string{"OPENING", "IN", "MOVED", "LOST", "SHORTAGE", "SURPLUS", "THERMAL", "OUT", "CLOSING", "GONE"} {
		columns = append(columns, column{title: title, right: true, optional: title != "OPENING" && title != "CLOSING"})
	}
	t := newTable(out, columns)
	for _, p := range r.Parts {
		t.add(partRow(cmp.Or(p.Name, p.ID, "(no "+string(by)+")"), &p.Waterfall, o.Unit))
	}
	if len(r.Parts) != 1 {
		t.rule()
		t.add(partRow("Total", &r.Total, o.Unit))
	}
	t.flush()
	return out.Flush()
}

func flatPart(p *losses.Part, by losses.By, unit units.Display) (row flatRow) {
	if by == losses.ByLot || by == losses.ByVessel {
		row = append(row, flatText(string(by)+"_id", p.ID))
	}
	row = append(row, flatText(string(by), p.Name))
	for step := range losses.Closing + 1 {
		row = append(row, flatVolume(step.String(), p.Waterfall[step], unit))
	}
	return append(row, flatVolume("gone", p.Gone(), unit))
}

func partRow(name string, w *losses.Waterfall, unit units.Display) []string {
	row := []string{name, unit.Format(w[losses.Opening])}
	// What moved stands apart, so that the other columns add up to the total.
	in, out := w[losses.MovedIn], w[losses.MovedOut]
	for _, v := range []ledger.Volume{
		w.Sum(losses.In) - in, in - out, -w.Sum(losses.Loss), w[losses.Shortage], w[losses.Surplus], w.Sum(losses.Thermal), -w.Sum(losses.Out) - out,
	} {
		row = append(row, unlessZero(v, unit))
	}
	return append(row, unit.Format(w[losses.Closing]), lossShare(w.Gone(), w.Handled()))
}

func (o Output) lossHeading(out *bufio.Writer, r *losses.Report) {
	period := "Outside the time that the ledger covers"
	if !r.Until.IsZero() {
		period = "From " + o.calendarDay(r.From) + " to " + o.calendarDay(r.Until.Add(-time.Microsecond))
	}
	about := joined(", ", period, labelled("lot ", r.Lot), labelled("vessel ", r.Vessel), labelled("class ", r.Class), r.Where.String())
	fmt.Fprintf(out, "%s, in %s at 20 °C, as known at event %d\n\n", show.Text(about), o.Unit.Name(), r.Seq)
}

func (o Output) calendarDay(t time.Time) string { return t.In(o.Zone).Format(time.DateOnly) }

// lossShare is empty where there is nothing to compare.
func lossShare(part, whole ledger.Volume) string {
	if part == 0 || whole <= 0 {
		return ""
	}
	if share := 100 * float64(part) / float64(whole); share >= 0.005 {
		return fmt.Sprintf("%.2f %%", share)
	}
	return "< 0.01 %"
}

func unlessZero(v ledger.Volume, unit units.Display) string {
	if v == 0 {
		return ""
	}
	return unit.Format(v)
}

// countText is a count for people, and empty for none.
func countText(n int) string { return show.Grouped(seq(int64(n))) }

func largestSeqs(events losses.Events) (seqs []string) {
	for _, c := range events.Largest {
		seqs = append(seqs, seq(c.Seq))
	}
	return seqs
}

func flatLargest(events losses.Events) flatField {
	seqs := largestSeqs(events)
	return flatField{"largest_seqs", "[" + strings.Join(seqs, ",") + "]", cell(strings.Join(seqs, "; "))}
}
