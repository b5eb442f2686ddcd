package render

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/cellarledger/cellarledger/ledger"
)

// pageRows is how many rows of a long table are aligned at a time.
const pageRows = 1000

// EventPrinter prints any number of events in bounded memory. It holds some
// back until Flush, so flush after each one to show events as they happen.
type EventPrinter struct {
	printer *printer[*ledger.Event]
}

// Events returns a printer of events. In CSV an event has a record for each
// posting, or one if it has none.
func (o Output) Events() *EventPrinter {
	return &EventPrinter{newPrinter(o, view[*ledger.Event]{
		columns: []column{
			{title: "SEQ", right: true, width: 4}, {title: "TIME"}, {title: "KIND", width: 8},
			{title: o.Unit.Title(), right: true, width: 10}, {title: "WHAT", width: 30}, {title: "BY", width: 6}, {title: "REASON"},
		},
		row: func(e *ledger.Event) []string {
			litres, what := o.summary(e)
			return []string{seq(e.Seq), o.minute(e.EventTime), kindName(e.Kind), litres, what, e.Operator, reason(e)}
		},
		header: []string{
			"seq", "id", "kind", "basis", "event_ts", "recorded_ts", "reverses", "operator", "reason",
			"account", "vessel_id", "vessel", "lot", "litres_20c",
		},
		records: o.eventRecords,
	})}
}

// Print prints an event, and does not keep it.
func (p *EventPrinter) Print(e *ledger.Event) error {
	if err := p.printer.print(e); err != nil {
		return err
	}
	if t := p.printer.table; t != nil && len(t.rows) >= pageRows {
		return p.Flush()
	}
	return nil
}

// Flush writes out all that was printed. More may follow.
func (p *EventPrinter) Flush() error { return p.printer.flush() }

func (o Output) eventRecords(e *ledger.Event) [][]cell {
	record := func(p ledger.Posting, litres cell) []cell {
		return []cell{
			cell(seq(e.Seq)), textCell(e.ID), textCell(e.Kind), textCell(e.Basis), o.timestamp(e.EventTime), o.timestamp(e.RecordedTime),
			cell(seq(reversed(e))), textCell(e.Operator), textCell(e.Reason),
			textCell(p.Account), textCell(p.VesselID), textCell(p.Vessel), textCell(p.Lot), litres,
		}
	}
	var records [][]cell
	for _, p := range e.Postings {
		records = append(records, record(p, litresCell(p.Volume)))
	}
	if len(records) > 0 {
		return records
	}
	// The litres stay empty, so that the column still adds up.
	var about ledger.Posting
	switch s := e.Subject; {
	case e.Reading != nil:
		about.VesselID, about.Vessel = e.Reading.VesselID, e.Reading.Vessel
	case s != nil && s.Type == ledger.SubjectVessel:
		about.VesselID, about.Vessel = s.ID, s.Name
	case s != nil:
		about.Lot = s.Name
	}
	return [][]cell{record(about, "")}
}

// summary says in a few words what an event is about, and how much it moved.
func (o Output) summary(e *ledger.Event) (litres, what string) {
	switch {
	case e.Reading != nil:
		return "", cmp.Or(e.Reading.Vessel, e.Reading.VesselID) + " " + o.reading(e)
	case e.Subject != nil:
		return "", o.subject(e.Subject)
	case e.Closing != nil && e.Closing.Period == ledger.PeriodOpening:
		return "", "the opening balances are signed"
	case e.Closing != nil:
		return "", "period " + e.Closing.Period
	}
	m := o.byVessel(e, nil)
	if lots := o.byLot(e); m.volume == 0 && lots.volume != 0 {
		return o.Unit.Format(lots.volume), fmt.Sprintf("%s: %s", m, lots)
	}
	if e.Kind == ledger.KindOpeningBalance && len(m.to) == 1 && m.to[0].vesselID != "" {
		return o.Unit.Format(m.volume), m.to[0].name
	}
	return o.Unit.Format(m.volume), m.String()
}

// reading sets what was measured beside the book, both at 20 °C.
func (o Output) reading(e *ledger.Event) string {
	r := e.Reading
	return fmt.Sprintf("%s %s, book %s", r.Instrument, o.Unit.Format(r.Volume), o.Unit.Format(r.Book))
}

var zeroDecimals = regexp.MustCompile(`\.0+$`)

func (o Output) subject(s *ledger.Subject) string {
	var facts []string
	if s.Removed {
		facts = append(facts, "removed")
	}
	if s.Capacity != nil {
		facts = append(facts, zeroDecimals.ReplaceAllString(o.Unit.Format(*s.Capacity), "")+" "+o.Unit.String())
	}
	for _, fact := range s.Attributes {
		facts = append(facts, fact.Value)
	}
	if s.Alcohol != nil {
		facts = append(facts, fmt.Sprintf("%.4g %% vol", *s.Alcohol))
	}
	return fmt.Sprintf("%s %s%s", cmp.Or(s.Class, string(s.Type)), cmp.Or(s.Name, s.ID), labelled(": ", joined(", ", facts...)))
}

// reason also says where an event is our conclusion, or undoes another.
func reason(e *ledger.Event) string {
	inferred := ""
	if e.Basis == ledger.Inferred {
		inferred = "(inferred: " + e.Evidence.Rule + ")"
	}
	return joined(": ", labelled("undoes ", seq(reversed(e))), joined(" ", e.Reason, inferred))
}

func kindName(kind ledger.Kind) string {
	if kind == ledger.KindOpeningBalance {
		return "opening"
	}
	return string(kind)
}
