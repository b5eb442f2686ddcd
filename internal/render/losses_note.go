package render

import (
	"bufio"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/ledger"
)

// varianceNote says in plain words what an inspector would ask about, and cites the events.
func (o Output) varianceNote(out *bufio.Writer, r *losses.Report) {
	volume := o.Unit.Amount
	say := func(events losses.Events, format string, args ...any) {
		fmt.Fprintf(out, format+"\n", args...)
		for _, c := range events.Largest {
			fmt.Fprintf(out, "  event %d: %s\n", c.Seq, show.Text(o.citation(c, volume(c.Volume))))
		}
		if more := events.Count - len(events.Largest); more > 0 {
			fmt.Fprintf(out, "  and %s\n", show.Count(more, "other"))
		}
	}
	w := &r.Total
	fmt.Fprintln(out, "\nVariance note")
	if w.Gone() == 0 {
		fmt.Fprintln(out, "No wine was lost, and no reading was short of the book.")
	} else {
		fmt.Fprintf(out, "Of %s handled, %s are gone%s: %s in the work, and %s by readings below the book.\n",
			volume(w.Handled()), volume(w.Gone()), labelled(", or ", lossShare(w.Gone(), w.Handled())), volume(-w.Sum(losses.Loss)), volume(w[losses.Shortage]))
	}
	if w.TypedIn() > 0 {
		fmt.Fprintf(out, "Of the wine handled, %s were typed in and never received, so their origin is unconfirmed.\n", volume(w.TypedIn()))
	}
	for _, c := range r.Ceilings {
		if c.Cancelled > 0 {
			fmt.Fprintf(out, "The ceiling for %s leaves out %s of the shortage, which other dips made good.\n", ceilingName(c), volume(c.Cancelled))
		}
		switch c.Verdict() {
		case losses.Over:
			say(c.Lost, "The ceiling for %s is exceeded by %s:", ceilingName(c), volume(c.Lost.Volume-c.Allowed))
		case losses.OverPace:
			fmt.Fprintf(out, "The ceiling for %s is for a whole %s, and would be exceeded at this pace.\n", ceilingName(c), c.Per)
		case losses.NoBase:
			fmt.Fprintf(out, "The ceiling for %s has no wine in this period to hold %s against. Ask for the whole wine year.\n", ceilingName(c), volume(c.Lost.Volume))
		}
	}
	if unexplained := r.UnexplainedShortage; unexplained.Volume > 0 {
		say(unexplained, "%s of the shortage have no known cause:", volume(unexplained.Volume))
	} else if w[losses.Shortage] > 0 {
		say(r.Behind[losses.Shortage], "All of the shortage has a reason:")
	}
	if surplus := r.Behind[losses.Surplus]; surplus.Volume > 0 {
		say(surplus, "A surplus of %s was found, and is not taken off what is gone:", volume(surplus.Volume))
	}
	if w[losses.ThermalUp]+w[losses.ThermalDown] > 0 {
		fmt.Fprintf(out, "Corrections to 20 °C changed the book by %s. That is neither loss nor gain.\n", volume(w.Sum(losses.Thermal)))
	}
}

// citation gives `60.000 L in T12, adjust of 2026-03-10 by mara, "leaking valve"`.
func (o Output) citation(c losses.Citation, volume string) string {
	text := volume + labelled(" in ", c.Vessel)
	if c.Others > 0 {
		text += " and " + show.Count(c.Others, "other vessel")
	}
	text += ", " + show.Spoken(c.Kind) + " of " + o.calendarDay(c.Time) + labelled(" by ", c.Operator)
	if c.Reason != "" && c.Reason != ledger.ReasonUnknown {
		text += `, "` + widths.Truncate(c.Reason, maxCellWidth, "…") + `"`
	}
	return text
}
