package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// drafter turns the lines of one ask into drafts, with the ids of their vessels and nothing left open.
type drafter struct {
	*Desk
	ask    Ask
	now    time.Time
	order  *proposal.Order
	drafts []proposal.Draft
}

// draft makes a proposal of an ask, and holds it against the book.
func (d *Desk) draft(a Ask, by Author, id string, now time.Time) (proposal.Proposal, proposal.Plan, error) {
	if err := a.check(by); err != nil {
		return proposal.Proposal{}, proposal.Plan{}, err
	}
	now = now.UTC().Truncate(time.Microsecond)
	w := &drafter{Desk: d, ask: a, now: now}
	if err := w.addLines(); err != nil {
		return proposal.Proposal{}, proposal.Plan{}, err
	}
	plan, err := w.order.Plan(w.drafts)
	if err != nil {
		return proposal.Proposal{}, proposal.Plan{}, err
	}
	first := &w.drafts[0]
	p := proposal.Proposal{Author: by.Name, Agent: by.Agent, Draft: first, Finding: translate.Finding{
		ID: id, Kind: proposal.Proposed, Time: now, Message: cmp.Or(strings.TrimSpace(a.Rationale), strings.TrimSpace(a.Reason)), Seq: first.Reverses,
		VesselID: cmp.Or(first.FromID, first.ToID, plan.Effects[0].VesselID), Vessel: cmp.Or(first.From, first.To, plan.Effects[0].Vessel),
	}}
	if p.Seq == 0 && len(first.Explains) > 0 {
		p.Seq = first.Explains[0]
	}
	if len(a.Lines) > 0 {
		p.Lines, p.Draft = w.drafts, &proposal.Draft{Kind: proposal.WorkOrder, Reason: p.Message, Operator: a.Operator, Drafted: now}
		for _, line := range p.Lines {
			p.Draft.Volume += line.Volume
		}
	}
	return p, plan, nil
}

func (w *drafter) addLines() error {
	a := w.ask
	w.order, w.drafts = proposal.NewOrder(w.book(), w.now, w.site.Config.Unit), nil
	if len(a.Lines) == 0 {
		return w.add(a.Line)
	}
	for i, l := range a.Lines {
		if l.Kind != ledger.KindAdjust && l.Kind != "" {
			l.At = cmp.Or(l.At, a.At)
		}
		l.Reason, l.Operator, l.Again = cmp.Or(l.Reason, a.Reason), cmp.Or(l.Operator, a.Operator), l.Again || a.Again
		err := w.add(l)
		if w.backdate(i) {
			return w.addLines()
		} else if err != nil {
			return proposal.InLine(i, err)
		}
	}
	return nil
}

// backdate dates the undated lines before one at the gap that it would explain, and reports whether there were any.
// Booked after them, that line would come on top of what a dip has found already.
func (w *drafter) backdate(line int) (changed bool) {
	at := w.order.Sooner
	if at.IsZero() || w.ask.At != "" {
		return false
	}
	w.ask.Lines = slices.Clone(w.ask.Lines)
	for i, l := range w.ask.Lines[:line] {
		if d := w.drafts[i]; l.At == "" && d.Kind.Moves() && d.Time.After(at) {
			w.ask.Lines[i].At, changed = at.Format(time.RFC3339Nano), true
		}
	}
	return changed
}

func (w *drafter) add(l Line) error {
	l.Kind = ledger.Kind(strings.ToLower(strings.TrimSpace(string(l.Kind))))
	if l.Kind == "" && w.ask.Reverses != 0 {
		l.Kind = ledger.KindReversal
	} else if l.Kind == "" && len(l.Explains) > 0 {
		l.Kind = ledger.KindAdjust
	}
	if err := l.check(w.ask.Reverses); err != nil {
		return err
	}
	draft := proposal.Draft{
		Kind: l.Kind, Volume: l.Litres.Volume(), Loss: l.Loss.Volume(), NewLot: l.NewLot, Reverses: w.ask.Reverses, Explains: slices.Clone(l.Explains),
		Reason: cmp.Or(strings.TrimSpace(l.Reason), strings.TrimSpace(w.ask.Rationale)), Operator: l.Operator, Again: l.Again, Drafted: w.now,
	}
	err := cmp.Or(w.findVessels(l, &draft), w.findLot(l.Lot, &draft), w.checkNew(l.NewLot), w.readTime(l.At, &draft))
	if mistake.Is(err) {
		return mistake.Wrong("%w", err) // An unknown name is a mistake in the correction, not one that is missing.
	} else if err != nil {
		return err
	}
	if err := w.order.Empty(&draft, emptied(l, &draft)); err != nil {
		return err
	}
	if err := w.order.Add(&draft); err != nil {
		return err
	}
	w.drafts = append(w.drafts, draft)
	return nil
}

// emptied returns the sources of which a line takes all. In an explanation, all is the whole adjust.
func emptied(l Line, draft *proposal.Draft) (ids []string) {
	if len(l.Explains) > 0 {
		return nil
	}
	if l.Litres == units.All && draft.FromID != "" {
		return []string{draft.FromID}
	}
	for i, part := range draft.Sources {
		if l.Litres == units.All && part.Volume == 0 || i < len(l.Sources) && l.Sources[i].Litres == units.All {
			ids = append(ids, part.VesselID)
		}
	}
	return ids
}

func (w *drafter) findVessels(l Line, draft *proposal.Draft) (err error) {
	if draft.FromID, err = w.vesselID(l.From); err != nil {
		return err
	}
	if draft.ToID, err = w.vesselID(l.To); err != nil {
		return err
	}
	if draft.Sources, err = w.parts(l.Sources); err != nil {
		return err
	}
	if draft.Destinations, err = w.parts(l.Destinations); err != nil {
		return err
	}
	// A stack may be topped from one of its own barrels.
	named := map[string]bool{draft.FromID: true, draft.ToID: true}
	for _, part := range slices.Concat(draft.Sources, draft.Destinations) {
		named[part.VesselID] = true
	}
	giving, err := w.members(l.FromGroup, named)
	if err != nil {
		return err
	}
	getting, err := w.members(l.ToGroup, named)
	draft.Sources, draft.Destinations = append(draft.Sources, giving...), append(draft.Destinations, getting...)
	return err
}

func (w *drafter) vesselID(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	vessel, err := names.Vessel(w.store, typed)
	return vessel.ID, err
}

func (w *drafter) parts(shares []Share) (parts []translate.Part, err error) {
	for _, s := range shares {
		vessel, err := names.Vessel(w.store, s.Vessel)
		if err != nil {
			return nil, err
		}
		parts = append(parts, translate.Part{VesselID: vessel.ID, Vessel: vessel.Name, Volume: s.Litres.Volume()})
	}
	return parts, nil
}

// members returns the vessels of a group that are not named already, in the order of their names.
func (w *drafter) members(group string, named map[string]bool) (parts []translate.Part, err error) {
	if group == "" {
		return nil, nil
	}
	vessels, err := w.store.Subjects(ledger.SubjectVessel)
	if err != nil {
		return nil, err
	}
	var groups []string
	for _, v := range vessels {
		own := facts.Attribute(v, mapping.GroupAttribute)
		if own == "" || v.Removed {
			continue
		}
		groups = append(groups, own)
		if fold.Name(own) == fold.Name(group) && !named[v.ID] {
			parts = append(parts, translate.Part{VesselID: v.ID, Vessel: v.Name})
		}
	}
	slices.Sort(groups)
	collator := collate.New(language.Und, collate.Numeric)
	slices.SortFunc(parts, func(a, b translate.Part) int { return collator.CompareString(a.Vessel, b.Vessel) })
	switch {
	case len(groups) == 0:
		return nil, mistake.Wrong("no vessel has a group: name the vessels, or add `group` under `vessels` in the configuration")
	case len(parts) == 0:
		return nil, mistake.Wrong("no other vessel is in the group %.60q; %s", group, suggest.Hint(group, slices.Compact(groups)))
	case len(parts) > mostVessels:
		return nil, mistake.Wrong("the group has %d vessels, and a movement may have %d", len(parts), mostVessels)
	}
	return parts, nil
}

// findLot also knows the lots that earlier lines bring.
func (w *drafter) findLot(typed string, draft *proposal.Draft) (err error) {
	if typed == "" {
		return nil
	}
	for _, earlier := range w.drafts {
		if earlier.NewLot != nil && fold.Name(earlier.NewLot.Name) == fold.Name(typed) {
			draft.NewLot = earlier.NewLot
			return nil
		}
	}
	if draft.LotID, err = names.Lot(w.store, typed); mistake.Is(err) {
		return mistake.Wrong("%w; if it is a new one, give it as a new lot", err)
	}
	return err
}

func (w *drafter) checkNew(lot *proposal.NewLot) error {
	if lot == nil {
		return nil
	}
	if _, err := names.Lot(w.store, lot.Name); err == nil {
		return mistake.Wrong("the ledger has a lot %.60q already: give it as the lot, and not as a new one", lot.Name)
	}
	return nil
}

func (w *drafter) readTime(typed string, draft *proposal.Draft) error {
	if typed == "now" {
		draft.Time = w.now
	} else if typed != "" {
		at, err := dates.First(typed, w.site.Config.Location)
		if err != nil {
			return mistake.Wrong("the time %.60q %s", typed, err)
		}
		draft.Time = at.UTC().Truncate(time.Microsecond)
	}
	return nil
}
