package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

var _ = declare(About{
	Command: "history", Route: "/history", Tool: "history", Schema: "History",
	Summary: "Tell one vessel's story, with a running balance",
	Help: `Tell one vessel's story in the order in which things happened, with a running
balance. A late entry stands where it belongs, and a reading beside what the
book said when it was taken. ` + "`cellar why SEQ`" + ` shows the evidence for any line.`,
	Examples: "  cellar history T12",
	Use: "Why a vessel holds what it does: its events, the latest first, each with seq, time, operator, reason and the balance after it. " +
		"Start here when a vessel is short or over: unexplained has the gaps that nobody has accounted for, in the whole period.",
}, (*Site).History, replyHistory)

// HistoryParams choose a vessel, and a part of its story.
type HistoryParams struct {
	Vessel string `json:"vessel" arg:"VESSEL" value:"VESSEL" help:"the vessel's name or id"`
	From   string `json:"from,omitempty" value:"DATE" help:"begin at this time, or at the start of this date (2026-03-04)"`
	To     string `json:"to,omitempty" value:"DATE" help:"end at this time, or at the end of this date"`
	Paging
}

// History is a vessel's story in a period.
type History struct {
	Vessel           projection.Vessel
	Opening, Closing ledger.Volume
	// Steps are in the order in which things happened.
	Steps []render.Step
	to    *time.Time
}

// History tells a vessel's story, with a running balance.
func (s *Site) History(_ context.Context, p HistoryParams) (a History, err error) {
	from, err := s.first("from", p.From)
	if err != nil {
		return a, err
	}
	a.to, err = s.Last("to", p.To)
	if err := cmp.Or(err, s.inOrder("from", from, "to", a.to)); err != nil {
		return a, err
	}
	if a.Vessel, err = s.vessel(p.Vessel); err != nil {
		return a, err
	}
	a.Steps, err = s.steps(a.Vessel, a.to, nil)
	if len(a.Steps) > 0 {
		a.Closing = a.Steps[len(a.Steps)-1].Balance
	}
	for from != nil && len(a.Steps) > 0 && a.Steps[0].EventTime.Before(*from) {
		a.Opening, a.Steps = a.Steps[0].Balance, a.Steps[1:]
	}
	return a, err
}

// steps returns a vessel's story from its beginning. Either end may be nil.
func (s *Site) steps(vessel projection.Vessel, asOf, knownAt *time.Time) ([]render.Step, error) {
	entries, err := s.Store.History(vessel.ID)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e projection.Entry) bool {
		return asOf != nil && e.EventTime.After(*asOf) || knownAt != nil && e.RecordedTime.After(*knownAt)
	})
	met := map[string]bool{}
	for _, e := range entries {
		for _, p := range e.Postings {
			met[p.VesselID] = true
		}
	}
	others, err := s.Store.VesselsWith(slices.Collect(maps.Keys(met)))
	return s.Output(nil, render.Table).Steps(vessel, entries, others), err
}

// Print implements [Answer].
func (a History) Print(_ context.Context, p Printer) error {
	holds := fmt.Sprintf("holds %s at 20 °C", p.Unit.Amount(a.Closing))
	if a.to != nil {
		holds = fmt.Sprintf("held %s at 20 °C on %s", p.Unit.Amount(a.Closing), a.to.In(p.Zone).Format(time.DateOnly))
	}
	return p.History(a.Vessel, a.Steps, holds)
}

func replyHistory(_ context.Context, s *Site, p HistoryParams, a History) (r historyReply, err error) {
	r = historyReply{Stamp: s.stamp, VesselID: a.Vessel.ID, Vessel: a.Vessel.Name, Opening: a.Opening, Closing: a.Closing}
	var lines []line
	for _, step := range slices.Backward(a.Steps) {
		lines = append(lines, s.line(step))
	}
	r.sumUp(lines)
	r.Lines, r.Page, err = page(s, p.Paging, lines, func(i int) string { return strconv.FormatInt(lines[i].Seq, 10) })
	return r, err
}

func (s *Site) line(step render.Step) line {
	l := line{
		Seq: step.Seq, EventTime: step.EventTime, Kind: step.Kind, Basis: step.Basis, What: step.What, Change: step.Change, Balance: step.Balance,
		Lots: step.Lots, Operator: s.note(step.Operator), Reason: s.note(step.Reason), Reverses: step.Reverses, ReversedBy: step.ReversedBy,
	}
	if r := step.Reading; r != nil {
		l.Reading, l.Book = &r.Volume, &r.Book
	}
	return l
}

// historyReply has the latest line first. All but its lines is about the whole period, so
// that a gap shows on the first page however long ago it was.
type historyReply struct {
	Stamp
	VesselID    string                        `json:"vessel_id"`
	Vessel      string                        `json:"vessel"`
	Opening     ledger.Volume                 `json:"opening_litres_20c"`
	Closing     ledger.Volume                 `json:"closing_litres_20c"`
	ByKind      map[ledger.Kind]ledger.Volume `json:"litres_20c_by_kind" jsonschema:"It adds up to closing less opening. Reversed events count nowhere."`
	Unexplained gaps                          `json:"unexplained" jsonschema:"The adjusts of the whole period that stand and have no known cause, with the latest five."`
	Lines       []line                        `json:"lines"`
	Page
}

// line is an event as one vessel saw it.
type line struct {
	Seq        int64          `json:"seq"`
	EventTime  time.Time      `json:"event_ts"`
	Kind       ledger.Kind    `json:"kind"`
	Basis      ledger.Basis   `json:"basis"`
	What       string         `json:"what" jsonschema:"The other side in words."`
	Change     ledger.Volume  `json:"litres_20c"`
	Balance    ledger.Volume  `json:"balance_litres_20c"`
	Reading    *ledger.Volume `json:"reading_litres_20c,omitempty"`
	Book       *ledger.Volume `json:"book_litres_20c,omitempty"`
	Lots       []string       `json:"lots,omitempty"`
	Operator   string         `json:"operator"`
	Reason     string         `json:"reason"`
	Reverses   *int64         `json:"reverses,omitempty"`
	ReversedBy *int64         `json:"reversed_by,omitempty"`
}

// gaps are the adjusts that stand and have no known cause.
type gaps struct {
	Count  int           `json:"count"`
	Short  ledger.Volume `json:"short_litres_20c"`
	Over   ledger.Volume `json:"over_litres_20c"`
	Latest []line        `json:"latest"`
}

const latestGaps = 5

func (h *historyReply) sumUp(steps []line) {
	h.ByKind, h.Unexplained.Latest = map[ledger.Kind]ledger.Volume{}, []line{}
	for _, step := range steps {
		if step.Change == 0 || step.Reverses != nil || step.ReversedBy != nil {
			continue
		}
		h.ByKind[step.Kind] += step.Change
		if g := &h.Unexplained; step.Kind == ledger.KindAdjust && step.Basis == ledger.Unexplained {
			g.Short, g.Over = g.Short+max(0, -step.Change), g.Over+max(0, step.Change)
			g.Count++
			if g.Count <= latestGaps {
				g.Latest = append(g.Latest, step)
			}
		}
	}
}
