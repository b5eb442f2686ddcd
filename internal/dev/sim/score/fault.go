package score

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
)

// Fault is a case that the ledger got wrong. It keeps its whole year in memory.
type Fault struct {
	Measure Measure
	problem string
	work    *app.Work
	judge   *judge
	// vessel is set where its past explains the fault, and the window does not.
	vessel *cellar.Vessel
}

// String gives the fault on one line.
func (f Fault) String() string {
	entry := f.work.Entry
	return fmt.Sprintf("%s (%s): job %d, %s: %s", f.Measure, f.judge.Trial, entry.Job, entry.Kind, f.problem)
}

// Explain writes the fault with all that is needed to understand it: the truth
// of each entry within a window of it, their commits, and their events. The
// faulty job's lines are marked with an arrow.
func (f Fault) Explain(w io.Writer) {
	if f.vessel != nil {
		f.explainVessel(w)
		return
	}
	nearby, start := f.nearby()
	var works []*app.Work
	for _, transaction := range nearby {
		if !slices.Contains(works, transaction.Work) {
			works = append(works, transaction.Work)
		}
	}
	line := func(work *app.Work, format string, args ...any) {
		mark := ' '
		if work.Entry.Job == f.work.Entry.Job {
			mark = '→'
		}
		fmt.Fprintf(w, "  %c %s\n", mark, fmt.Sprintf(format, args...))
	}

	fmt.Fprintf(w, "%s\n  truth:\n", f)
	for _, work := range works {
		line(work, "%s%s", work.Entry, describeLog(work))
	}
	fmt.Fprintf(w, "  commits, in seconds from %s:\n", start.Format(time.DateTime))
	for _, transaction := range nearby {
		when := fmt.Sprintf("%+.3f job %d", transaction.Time.Sub(start).Seconds(), transaction.Work.Entry.Job)
		for _, statement := range transaction.Statements {
			line(transaction.Work, "%-18s %s", when, statement.SQL())
			when = ""
		}
	}
	fmt.Fprintln(w, "  events:")
	for i := range f.judge.events {
		if event := &f.judge.events[i]; event.Kind != ledger.KindDescribe {
			if cause := f.judge.cause(event); cause != nil && slices.Contains(works, cause.Work) {
				line(cause.Work, "%s", describeEvent(event))
			}
		}
	}
	fmt.Fprintln(w)
}

// explainVessel writes the last entries that changed the vessel, each with its events.
func (f Fault) explainVessel(w io.Writer) {
	const depth = 4
	var past []string
	for i := range f.judge.works {
		work := &f.judge.works[i]
		entry := *work.Entry
		if stored(&entry)[f.vessel.Name] == 0 {
			continue
		}
		if entry.Kind == ledger.KindObserve {
			entry.Legs = slices.DeleteFunc(slices.Clone(entry.Legs), func(l cellar.Leg) bool { return l.Vessel != f.vessel })
		}
		text := fmt.Sprintf("  %s%s\n", &entry, describeLog(work))
		for _, event := range f.judge.standing[work] {
			if (moves{}).add(event)[f.vessel.Name] != 0 || event.Reading != nil && event.Reading.Vessel == f.vessel.Name {
				text += "      " + describeEvent(event) + "\n"
			}
		}
		past = append(past, text)
		if work == f.work {
			break
		}
	}
	fmt.Fprintf(w, "%s\n%s\n", f, strings.Join(past[max(0, len(past)-depth):], ""))
}

// nearby returns the transactions within a window of the job's, and when the job began.
func (f Fault) nearby() (nearby []app.Transaction, start time.Time) {
	var end time.Time
	for _, transaction := range f.judge.transactions {
		if transaction.Work.Entry.Job == f.work.Entry.Job {
			end = transaction.Time
			if start.IsZero() {
				start = end
			}
		}
	}
	for _, transaction := range f.judge.transactions {
		if start.Sub(transaction.Time) <= f.judge.window && transaction.Time.Sub(end) <= f.judge.window {
			nearby = append(nearby, transaction)
		}
	}
	return nearby, start
}

func describeLog(work *app.Work) string {
	if !work.Logged() {
		return "; not logged"
	}
	name := func(v *cellar.Vessel) string {
		if v == nil {
			return "outside"
		}
		return v.Name
	}
	text := "; logged"
	for _, line := range work.Entry.Lines {
		text += fmt.Sprintf(" [%s→%s %s, loss %s]", name(line.From), name(line.To), line.Volume, line.Loss)
	}
	return text
}

func describeEvent(e *ledger.Event) string {
	text := fmt.Sprintf("%d %s, %s", e.Seq, e.Kind, e.Basis)
	if e.Evidence.Rule != "" {
		text += " by " + e.Evidence.Rule
	}
	if e.Reverses != nil {
		text += fmt.Sprintf(", of %d", *e.Reverses)
	}
	if r := e.Reading; r != nil {
		text += fmt.Sprintf(", %s %s %s is %s at 20°, book %s ± %s", r.Vessel, r.Instrument, r.Measured, r.Volume, r.Book, r.Tolerance)
	}
	for _, posting := range e.Postings {
		text += fmt.Sprintf(", %s %s", cmp.Or(posting.Vessel, string(posting.Account)), posting.Volume)
	}
	if e.Reason != "" {
		text += fmt.Sprintf(" %q", e.Reason)
	}
	return text
}
