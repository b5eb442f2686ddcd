package render

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// shortID is enough of a proposal's id to type.
func shortID(id string) string { return id[:min(len(id), 8)] }

// Unexplained is the kind of a task that is an adjust without a reason.
const Unexplained translate.FindingKind = "unexplained"

// Task is a proposal, a finding or an unexplained adjust, as a person is shown it.
type Task struct {
	proposal.Item
	// Volume is the litres at stake, in a list that is ordered by them.
	Volume ledger.Volume `json:"litres_20c,omitempty"`
}

// Review prints what waits for a person, and says how many adjusts were left out. A message is never cut.
func (o Output) Review(items []Task, more int) error {
	if o.Format != Table {
		return list(o, view[Task]{
			header: []string{"id", "kind", "found_ts", "vessel_id", "vessel", "table", "key", "seq", "message", "author", "proposes", "effects", "problem"},
			records: func(i Task) [][]cell {
				return [][]cell{{
					textCell(i.ID), textCell(i.Kind), o.timestamp(i.Time), textCell(i.VesselID), textCell(i.Vessel), textCell(i.Table), textCell(i.Key),
					cell(seq(i.Seq)), textCell(i.Message), textCell(i.Author), textCell(joined("; ", append([]string{o.Draft(i.Draft)}, o.Lines(i.Lines)...)...)),
					textCell(strings.Join(o.effectLines(i.Effects), "; ")), textCell(i.Problem),
				}}
			},
		}, items)
	}
	out := bufio.NewWriter(o.To)
	for n, i := range items {
		author := labelled("by ", i.Author)
		if i.Agent {
			author += " (an agent)"
		}
		if n > 0 {
			fmt.Fprintln(out)
		}
		about := joined(" · ", show.Spoken(i.Kind), i.Vessel, joined(" ", i.Table, i.Key), labelled("event ", seq(i.Seq)), author)
		if i.Kind == Unexplained {
			paragraph(out, "adjust", o.minute(i.Time)+"  "+about, fmt.Sprintf("%s `cellar explain %d` gives it a reason.", i.Message, i.Seq))
			continue
		}
		paragraph(out, shortID(i.ID), o.minute(i.Time)+"  "+about, i.Message, labelled("Proposed: ", o.Draft(i.Draft)))
		paragraph(out, "", slices.Concat(o.Lines(i.Lines), o.effectLines(i.Effects), []string{labelled("It cannot be approved now: ", i.Problem)})...)
	}
	if more > 0 {
		fmt.Fprintf(out, "\nAnd %s, none larger than those above; `cellar review --all` lists them.\n", show.Count(more, "more unexplained adjust"))
	}
	return out.Flush()
}

// Receipts prints what became of some proposals.
func (o Output) Receipts(receipts []proposal.Receipt) error {
	if o.Format == JSON {
		return list(o, view[proposal.Receipt]{}, receipts)
	}
	out := bufio.NewWriter(o.To)
	for _, r := range receipts {
		paragraph(out, shortID(r.ID), slices.Concat([]string{joined(": ", Verdict(r), o.Draft(r.Draft))}, o.Lines(r.Lines), o.effectLines(r.Effects))...)
	}
	return out.Flush()
}

// paragraph prints the lines that are not empty, the first behind a label.
func paragraph(out *bufio.Writer, label string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			fmt.Fprintf(out, "%-8s  %s\n", show.Text(label), show.Text(line))
			label = ""
		}
	}
}

// Verdict says where a proposal stands, such as "approved by mara, as events 10 to 12".
func Verdict(r proposal.Receipt) string {
	if r.Refusal != "" {
		return "refused, because " + r.Refusal
	}
	events := labelled(", as event ", seq(r.First))
	if r.Last > r.First {
		events = fmt.Sprintf(", as events %d to %d", r.First, r.Last)
	}
	verdict := string(r.Status) + labelled(" by ", r.By) + events
	if r.Repeated {
		return "already " + verdict
	}
	return verdict
}

// Draft says what a correction is, or nothing for nil.
func (o Output) Draft(d *proposal.Draft) string {
	switch {
	case d == nil:
		return ""
	case d.Kind == proposal.WorkOrder:
		return fmt.Sprintf("a work order that moves %s", o.Unit.Amount(d.Volume))
	case d.Gone:
		return "an adjust to nothing for each of those vessels"
	case d.Kind == ledger.KindReversal:
		return fmt.Sprintf("the reversal of event %d", d.Reverses)
	case d.Covers != 0:
		return fmt.Sprintf("event %d as the cause of what the dips had found", d.Covers)
	case d.FollowsApp && d.FromID != "":
		return fmt.Sprintf("an adjust that takes %s off %s, at %s", o.Unit.Amount(d.Volume), d.From, o.minute(d.Time))
	case d.FollowsApp:
		return fmt.Sprintf("an adjust that adds %s to %s, at %s", o.Unit.Amount(d.Volume), d.To, o.minute(d.Time))
	case d.Kind == ledger.KindAdjust:
		return fmt.Sprintf("%q as the reason for %s of event %d", d.Reason, o.Unit.Amount(d.Volume), d.Explains[0])
	}
	lost := ""
	if d.Loss != 0 {
		lost = ", with " + o.Unit.Amount(d.Loss) + " lost"
	}
	from := cmp.Or(d.From, d.FromID, o.partNames(d.Sources, true), o.partNames(d.Parts, false))
	to := cmp.Or(d.To, d.ToID, o.partNames(d.Destinations, true), o.partNames(d.Parts, true))
	if d.NewLot != nil {
		to += " as the lot " + d.NewLot.Name
	}
	return fmt.Sprintf("%s of %s%s%s%s, at %s%s", d.Kind, o.Unit.Amount(d.Volume),
		labelled(" from ", from), labelled(" to ", to), lost, o.minute(d.Time), labelled(", in place of event ", seq(d.Supersedes)))
}

// Lines says what each line of a work order is.
func (o Output) Lines(lines []proposal.Draft) (texts []string) {
	for i := range lines {
		texts = append(texts, fmt.Sprintf("Line %d: %s", i+1, o.Draft(&lines[i])))
	}
	return texts
}

// partNames lists the first few vessels of a job that rose, or that fell, with their litres.
func (o Output) partNames(parts []translate.Part, rose bool) string {
	const shown = 4
	var names []string
	for _, part := range parts {
		if part.Volume > 0 == rose {
			names = append(names, fmt.Sprintf("%s (%s)", part.Vessel, o.Unit.Amount(part.Volume.Abs())))
		}
	}
	if len(names) > shown {
		names = append(names[:shown-1], show.Count(len(names)-shown+1, "more vessel"))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// Effect says what a correction does to a vessel.
func (o Output) Effect(e proposal.Effect) string {
	text := fmt.Sprintf("%s stays at %s", e.Vessel, o.Unit.Amount(e.After))
	if e.After != e.Before {
		text = fmt.Sprintf("%s goes from %s to %s", e.Vessel, o.Unit.Format(e.Before), o.Unit.Amount(e.After))
	}
	if e.Evaporated != 0 {
		text += fmt.Sprintf("; %s only replace what had evaporated, and are a loss", o.Unit.Amount(e.Evaporated))
	}
	switch {
	case e.Replaces != 0 && e.Unexplained != 0:
		text += fmt.Sprintf("; adjust %d is replaced, and %s stay unexplained", e.Replaces, o.signed(e.Unexplained)+" "+o.Unit.String())
	case e.Replaces != 0:
		text += fmt.Sprintf("; adjust %d is replaced", e.Replaces)
	case e.Unexplained != 0:
		text += fmt.Sprintf("; it was dipped or emptied since, so %s become unexplained", o.signed(e.Unexplained)+" "+o.Unit.String())
	}
	return text
}

// effectLines says what a correction does to its first few vessels, and how many more it has.
func (o Output) effectLines(all []proposal.Effect) (lines []string) {
	const shown = 24
	for _, e := range all[:min(len(all), shown)] {
		lines = append(lines, o.Effect(e))
	}
	if len(all) > shown {
		lines = append(lines, "and "+show.Count(len(all)-shown, "more vessel"))
	}
	return lines
}
