package render

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Why prints an event with all its evidence, in plain words. In JSON it is the
// event with one more field, reversed_by.
func (o Output) Why(entry projection.Entry) error {
	e := &entry.Event
	if o.Format == JSON {
		whole := struct {
			*ledger.Event
			ReversedBy *int64 `json:"reversed_by"`
		}{Event: e}
		if entry.ReversedBy != 0 {
			whole.ReversedBy = &entry.ReversedBy
		}
		return writeJSON(o.To, whole, o.Unit)
	}

	out := bufio.NewWriter(o.To)
	litres, what := o.summary(e)
	if litres != "" {
		litres += " " + o.Unit.String()
	}
	fmt.Fprintf(out, "Event %d: %s\n\n", e.Seq, show.Text(joined(", ", show.Spoken(e.Kind), litres, what)))
	for _, fact := range o.facts(entry) {
		if fact.Value != "" {
			fmt.Fprintf(out, "%s %s\n", widths.FillRight(show.Text(fact.Name), 12), show.Text(fact.Value))
		}
	}
	o.writePostings(out, e.Postings)
	writeRows(out, e.Evidence)
	return out.Flush()
}

// facts are the labelled lines about an event. Those that do not apply are empty.
func (o Output) facts(entry projection.Entry) []ledger.Fact {
	e, evidence := &entry.Event, entry.Evidence
	var facts []ledger.Fact
	add := func(label, text string) { facts = append(facts, ledger.Fact{Name: label, Value: text}) }

	add("Happened", o.second(e.EventTime))
	if evidence.StatedTime != "" {
		add("Stated time", evidence.StatedTime+", which the ledger could not take as the time of the event")
	}
	add("Recorded", o.second(e.RecordedTime))
	add("By", e.Operator)
	add("Reason", e.Reason)
	add("Basis", basis(e))
	add("Rule", evidence.Rule)
	add("Reverses", labelled("event ", seq(reversed(e))))
	add("Reversed by", labelled("event ", seq(entry.ReversedBy)))
	add("Part of", labelled("a movement too large for one event, whose group is ", e.Group))
	if r := e.Reading; r != nil {
		add("Reading", fmt.Sprintf("%s by %s, which is %s at 20 °C", o.Unit.Amount(r.Measured), r.Instrument, o.Unit.Amount(r.Volume)))
		add("Book", fmt.Sprintf("%s, so the gap is %s, where %s is tolerated", o.Unit.Amount(r.Book), o.signed(r.Volume-r.Book)+" "+o.Unit.String(), o.Unit.Amount(r.Tolerance)))
	}
	if s := e.Subject; s != nil {
		add("Describes", fmt.Sprintf("the %s with the id %s", s.Type, s.ID))
		facts = append(facts, s.Attributes...)
	}
	if c := e.Closing; c != nil && c.Period != ledger.PeriodOpening {
		add("Period", fmt.Sprintf("from %s until %s", o.second(c.From), o.second(c.Until)))
	}
	add("Temperature", o.correction(evidence))
	add("Source", o.origin(evidence))
	add("Proposed by", evidence.Proposer)
	add("Approved by", evidence.Approver)
	add("Rationale", evidence.Rationale)
	add("Request", evidence.Request)
	facts = append(facts, evidence.Facts...)
	add("Id", e.ID)
	return facts
}

func basis(e *ledger.Event) string {
	meaning := map[ledger.Basis]string{
		ledger.Stated:      "the app or a person said what happened",
		ledger.Inferred:    "nobody said what happened, and a rule matched the change",
		ledger.Unexplained: "nobody said what happened, and no rule matched",
	}
	return joined(": ", string(e.Basis), meaning[e.Basis])
}

func (o Output) correction(evidence ledger.Evidence) string {
	switch {
	case evidence.Correction == ledger.Assumed && evidence.Temperature != nil:
		return celsius(*evidence.Temperature) + " for some of the " + o.Unit.Name() + "; the others are taken as they are"
	case evidence.Correction == ledger.Assumed:
		return "not known, so the " + o.Unit.Name() + " are taken as they are"
	case evidence.Temperature != nil:
		return celsius(*evidence.Temperature) + ", from which the " + o.Unit.Name() + " are corrected to 20 °C"
	case evidence.Correction == ledger.Corrected:
		return "the " + o.Unit.Name() + " are corrected to 20 °C, from the temperatures of their vessels"
	}
	return ""
}

func (o Output) origin(evidence ledger.Evidence) string {
	origins := map[ledger.Origin]string{
		ledger.OriginSnapshot: "a snapshot of the database",
		ledger.OriginLog:      "the database's change log",
		ledger.OriginPoll:     "a poll of the database",
		ledger.OriginFile:     "a file",
		ledger.OriginPerson:   "a person",
	}
	text := cmp.Or(origins[evidence.Origin], string(evidence.Origin)) + labelled(" at ", evidence.Position)
	switch when := o.second(evidence.CommitTime); {
	case evidence.CommitTime.IsZero():
	case evidence.Origin == ledger.OriginFile && evidence.Request != "":
		text += ", of a count taken " + when
	case evidence.Origin == ledger.OriginFile || evidence.Origin == ledger.OriginPoll:
		text += ", seen " + when
	default:
		text += ", committed " + when
	}
	if evidence.Epoch > 1 {
		text += ", after " + show.Count(evidence.Epoch-1, "resync")
	}
	return text
}

func (o Output) writePostings(out *bufio.Writer, postings []ledger.Posting) {
	if len(postings) == 0 {
		return
	}
	fmt.Fprintln(out)
	t := newTable(out, []column{{title: "POSTED TO"}, {title: o.Unit.Title(), right: true}, {title: "LOT", optional: true}})
	for _, p := range postings {
		t.add([]string{postedTo(p), o.signed(p.Volume), cmp.Or(p.Lot, p.LotID)})
	}
	t.flush()
}

func writeRows(out *bufio.Writer, evidence ledger.Evidence) {
	for _, row := range evidence.Rows {
		var values []string
		if row.Before != "" || row.After != "" {
			values = append(values, joined(" ", change(row.Before, row.After), row.Unit))
		}
		if row.Temperature != nil {
			values = append(values, "at "+celsius(*row.Temperature))
		}
		fmt.Fprintf(out, "\n%s\n", show.Text(fmt.Sprintf("Row %s of %s (%s)%s", row.Key, row.Table, row.Role, labelled(": ", strings.Join(values, " ")))))
		width := 0
		for _, c := range row.Columns {
			width = max(width, widths.StringWidth(show.Text(c.Name)))
		}
		for _, c := range row.Columns {
			fmt.Fprintf(out, "  %s  %s\n", widths.FillRight(show.Text(c.Name), width), show.Text(columnChange(row, c)))
		}
	}
	if evidence.RowsOmitted > 0 {
		fmt.Fprintf(out, "\nThe event had no room for %s.\n", show.Count(evidence.RowsOmitted, "more row"))
	}
}

// columnChange gives only the values of an operation that is new.
func columnChange(row ledger.Row, c ledger.Column) string {
	existed := slices.ContainsFunc(row.Columns, func(c ledger.Column) bool { return c.Before != "" })
	if row.Role == ledger.RoleOperation && !existed {
		return c.After
	}
	return change(c.Before, c.After)
}

func change(before, after string) string {
	if before == after {
		return cmp.Or(after, "(none)")
	}
	return cmp.Or(before, "(none)") + " → " + cmp.Or(after, "(none)")
}
