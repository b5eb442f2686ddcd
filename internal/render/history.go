package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Step is an event as one vessel saw it.
type Step struct {
	Seq          int64           `json:"seq"`
	EventTime    time.Time       `json:"event_ts"`
	RecordedTime time.Time       `json:"recorded_ts"`
	Kind         ledger.Kind     `json:"kind"`
	Basis        ledger.Basis    `json:"basis"`
	VesselID     string          `json:"vessel_id"`
	Vessel       string          `json:"vessel"`
	Change       ledger.Volume   `json:"litres_20c"`
	Balance      ledger.Volume   `json:"balance_litres_20c"`
	What         string          `json:"what"`
	Lots         []string        `json:"lots"`
	Operator     string          `json:"operator"`
	Reason       string          `json:"reason"`
	Reverses     *int64          `json:"reverses"`
	ReversedBy   *int64          `json:"reversed_by"`
	Reading      *ledger.Reading `json:"reading,omitempty"`

	Entry *projection.Entry `json:"-"`
}

// Steps tells one vessel's events with a running balance. The other parties
// have the names that they have among vessels.
func (o Output) Steps(vessel projection.Vessel, entries []projection.Entry, vessels []projection.Vessel) []Step {
	names := make(map[string]string, len(vessels))
	for _, v := range vessels {
		names[v.ID] = v.Name
	}
	steps := make([]Step, len(entries))
	var running ledger.Volume
	for i := range entries {
		steps[i] = o.stepOf(&entries[i], vessel, names)
		running += steps[i].Change
		steps[i].Balance = running
	}
	return steps
}

// History prints some of a vessel's [Steps], under a sentence on what it holds.
func (o Output) History(vessel projection.Vessel, steps []Step, holds string) error {
	p := newPrinter(o, view[Step]{
		columns: []column{
			{title: "SEQ", right: true}, {title: "TIME"}, {title: "KIND"}, {title: "WHAT"}, {title: o.Unit.Title(), right: true}, {title: "BALANCE", right: true},
			{title: "LOT", optional: true}, {title: "BY", optional: true}, {title: "REASON", optional: true},
		},
		row: o.stepRow,
		header: []string{
			"seq", "event_ts", "recorded_ts", "kind", "basis", "vessel_id", "vessel", "litres_20c", "balance_litres_20c",
			"what", "lots", "operator", "reason", "reverses", "reversed_by", "reading_litres_20c", "book_litres_20c",
		},
		records: o.stepRecords,
	})
	if o.Format == Table {
		title := fmt.Sprintf("%s %s.", vesselName(vessel.Name, vessel.Removed), holds)
		fmt.Fprintf(p.out, "%s Times are %s.\n\n", show.Text(title), o.Zone)
	}
	if err := p.printAll(steps); err != nil {
		return err
	}
	return p.flush()
}

func (o Output) stepOf(entry *projection.Entry, vessel projection.Vessel, names map[string]string) Step {
	e := &entry.Event
	s := Step{
		Seq: e.Seq, EventTime: e.EventTime, RecordedTime: e.RecordedTime, Kind: e.Kind, Basis: e.Basis,
		VesselID: vessel.ID, Vessel: vessel.Name, Lots: []string{}, Operator: e.Operator, Reason: e.Reason,
		Reverses: e.Reverses, Reading: e.Reading, Entry: entry,
	}
	if entry.ReversedBy != 0 {
		s.ReversedBy = &entry.ReversedBy
	}
	for _, p := range e.Postings {
		if p.VesselID != vessel.ID {
			continue
		}
		s.Change += p.Volume
		if lot := cmp.Or(p.Lot, p.LotID); lot != "" && !slices.Contains(s.Lots, lot) {
			s.Lots = append(s.Lots, lot)
		}
	}
	switch m := o.byVessel(e, names); {
	case e.Reading != nil:
		s.What = o.reading(e)
	case e.Kind == ledger.KindOpeningBalance && s.Change == 0:
		s.What = "empty"
	case e.Kind == ledger.KindOpeningBalance:
		s.What = "in stock"
	case m.volume == 0:
		s.What = cmp.Or(o.byLot(e).String(), "no wine")
	default:
		s.What = m.seenFrom(vessel.ID)
	}
	return s
}

func (o Output) stepRow(s Step) []string {
	change, running, why := o.signed(s.Change), o.Unit.Format(s.Balance), reason(&s.Entry.Event)
	if s.ReversedBy != nil && s.Balance < 0 { // It made up for a mistake that is undone by now, and is undone next.
		running = ""
	}
	if s.Reading != nil {
		change, running = "", ""
	}
	if s.ReversedBy != nil {
		why = joined(" ", fmt.Sprintf("[reversed by %d]", *s.ReversedBy), why)
	}
	return []string{seq(s.Seq), o.minute(s.EventTime), kindName(s.Kind), s.What, change, running, some(s.Lots), s.Operator, why}
}

func (o Output) stepRecords(s Step) [][]cell {
	var measured, book cell
	if s.Reading != nil {
		measured, book = litresCell(s.Reading.Volume), litresCell(s.Reading.Book)
	}
	return [][]cell{{
		cell(seq(s.Seq)), o.timestamp(s.EventTime), o.timestamp(s.RecordedTime), textCell(s.Kind), textCell(s.Basis),
		textCell(s.VesselID), textCell(s.Vessel), litresCell(s.Change), litresCell(s.Balance),
		textCell(s.What), textCell(strings.Join(s.Lots, "; ")), textCell(s.Operator), textCell(s.Reason),
		cell(seq(reversed(&s.Entry.Event))), cell(seq(s.Entry.ReversedBy)), measured, book,
	}}
}
