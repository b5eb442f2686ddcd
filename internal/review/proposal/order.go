package proposal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// WorkOrder is the kind of a draft that stands for a proposal's lines.
const WorkOrder ledger.Kind = "work_order"

// Plan is what approving a proposal would do now.
type Plan struct {
	// Lines are the events of each of its drafts. They lack their site and id, and who proposed and approved them.
	Lines   [][]ledger.Event
	Effects []Effect
	// Preview is the same for as long as the proposal books the same, and none of its vessels is dipped.
	Preview string
}

// Order plans drafts one after another, each against the book as those before would leave it.
type Order struct {
	// Sooner is the time of a gap that the last draft would explain, if the lines before it were not dated later.
	Sooner time.Time

	book *Book
	now  time.Time
	unit units.Display
	plan Plan
	// shown is what a person who sees the plan is told of it.
	shown []byte
	// worked is when each vessel was last part of a line, and places where its effect is.
	worked map[string]time.Time
	places map[string]int
}

// NewOrder returns one without lines, whose refusals are in a unit. It leaves the book as it is.
func NewOrder(book *Book, now time.Time, unit units.Display) *Order {
	return &Order{book: bookOver(book, book.store, book.Last()), now: now, unit: unit, worked: map[string]time.Time{}, places: map[string]int{}}
}

// Plan holds a proposal against the book. What that does not allow is an [ErrImpossible].
func (p *Proposal) Plan(book *Book, now time.Time, unit units.Display) (Plan, error) {
	o := NewOrder(book, now, unit)
	if len(p.Lines) == 0 {
		if err := o.take(p.Draft); err != nil {
			return Plan{}, err
		}
	}
	for i := range p.Lines {
		if err := o.take(&p.Lines[i]); err != nil {
			return Plan{}, InLine(i, err)
		}
	}
	return o.Plan(p.Lines)
}

// InLine says which line of a work order an error is about. The first is 0.
func InLine(line int, err error) error {
	if why, refused := errors.AsType[impossible](err); refused {
		return refuse("line %d: %s", line+1, why)
	}
	return fmt.Errorf("line %d: %w", line+1, err)
}

// Add fills in what a draft leaves open, so that whoever approves it sees what will be booked, and plans it.
func (o *Order) Add(d *Draft) error {
	if err := o.complete(d); err != nil {
		return err
	}
	return o.take(d)
}

// Plan returns that of the drafts so far, which a work order gives again as its lines.
func (o *Order) Plan(lines []Draft) (Plan, error) {
	hash := sha256.Sum256(o.shown)
	o.plan.Preview = hex.EncodeToString(hash[:6])
	return o.plan, o.checkNet(lines)
}

func (o *Order) take(d *Draft) error {
	p := &planner{book: o.book, draft: d, now: o.now, unit: o.unit}
	events, err := p.plan()
	if err != nil {
		return err
	}
	o.book.Add(events)
	o.plan.Lines = append(o.plan.Lines, events)
	for _, e := range p.booked {
		for _, posting := range e.Postings {
			if posting.VesselID == "" {
				o.shown = fmt.Appendln(o.shown, e.Kind, posting.Account, posting.Volume)
			}
		}
	}
	for _, v := range p.vessels {
		o.shown = fmt.Appendln(o.shown, v.ID, v.effect.After-v.effect.Before, v.lastDip())
		o.worked[v.ID] = d.Time
		o.merge(v.effect)
	}
	return nil
}

// merge makes one effect of all that the lines do to a vessel.
func (o *Order) merge(e Effect) {
	at, known := o.places[e.VesselID]
	if !known {
		o.places[e.VesselID], o.plan.Effects = len(o.plan.Effects), append(o.plan.Effects, e)
		return
	}
	whole := &o.plan.Effects[at]
	whole.After, whole.Evaporated = e.After, whole.Evaporated+e.Evaporated
	if e.Replaces != 0 || e.Unexplained != 0 {
		whole.Unexplained = e.Unexplained
	}
	if whole.Replaces == 0 && e.Replaces <= o.book.head {
		whole.Replaces = e.Replaces
	}
}

// VesselIDs returns the vessels that a proposal names. A reversal names only the first of its event's.
func (p *Proposal) VesselIDs() []string {
	ids := []string{p.VesselID}
	drafts := p.Lines
	if p.Draft != nil {
		drafts = append(slices.Clip(drafts), *p.Draft)
	}
	for _, d := range drafts {
		for _, part := range slices.Concat(d.sides(), d.Parts) {
			ids = append(ids, part.VesselID)
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" })
}
