package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Comparison is how the ledger stands against the source, at one place in its log.
type Comparison struct {
	Position string
	// Vessels is how many hold wine, and Lag how many events the bridge has yet to book.
	Vessels, Lag int
	// Known are the vessels whose book is not what the source stores, for reasons that
	// are no fault: temperature, tolerances and events by hand. The largest comes first.
	Known       []Known
	Differences []Difference
}

// Known is how much more a vessel's book holds than the source stores.
type Known struct {
	Vessel string
	Volume ledger.Volume
}

// Difference is something in which the ledger and the source disagree.
type Difference struct {
	// VesselID and Vessel are empty if it is about a lot.
	VesselID, Vessel string
	// Message is a sentence that begins with the name of the vessel or lot.
	Message string
}

// Compare holds the ledger against the source, while the app and the bridge go on.
func Compare(ctx context.Context, cfg *config.Config, options Options) (c Comparison, err error) {
	b, err := open(ctx, cfg, options, "verify", func(b *bridge, source capture.Source, saved *state.Saved) error {
		if !saved.Opened() {
			return errors.New("the ledger has no opening balances from the source yet: `cellar run` books them")
		}
		c, err = b.compare(ctx, source)
		return err
	})
	if err == nil {
		b.log.Close()
	}
	return c, adviseResync(err)
}

// compare rehearses the backlog and then a snapshot at its end, which must change
// nothing.
func (b *bridge) compare(ctx context.Context, source capture.Source) (c Comparison, err error) {
	r := &rehearsal{bridge: b, each: func(*ledger.Event) error { c.Lag++; return nil }}
	defer r.close()
	var remembered []translate.Holding
	var feed func(capture.Change) error
	beginRows := sync.OnceValue(func() error {
		err := r.translator.Flush()
		remembered, r.each = r.translator.Holdings(), c.described
		feed = beginSnapshot(r.translator, b.plan, b.Log).take
		return err
	})
	err = source.Audit(ctx, b.plan.Selections(), capture.Auditor{
		From:    r.from(func(saved *state.Saved) error { return r.begin(ctx, saved, b.config.ProjectionPath()) }),
		Backlog: r.backlog,
		Row: func(row capture.Change) error {
			if err := beginRows(); err != nil {
				return err
			}
			return feed(row)
		},
	})
	if err == nil {
		err = beginRows()
	}
	if err == nil {
		err = r.endSnapshot()
	}
	if err != nil {
		return Comparison{}, err
	}
	c.Position = r.end.Checkpoint.Position
	c.compareHoldings(remembered, r.translator.Holdings(), b.config.Unit)
	return c, nil
}

func (c *Comparison) differs(id, name, format string, args ...any) {
	c.Differences = append(c.Differences, Difference{VesselID: id, Vessel: name, Message: name + " " + fmt.Sprintf(format, args...)})
}

// described notes the vessels and lots that a snapshot finds to be otherwise than described.
func (c *Comparison) described(e *ledger.Event) error {
	s := e.Subject
	if s == nil {
		return nil
	}
	d := Difference{Message: s.Name + " is new in the source or has other facts there, and its log did not say so"}
	if s.Removed {
		d.Message = s.Name + " is no longer in the source, and its log did not say so"
	}
	if s.Type == ledger.SubjectVessel {
		d.VesselID, d.Vessel = s.ID, s.Name
	}
	c.Differences = append(c.Differences, d)
	return nil
}

func (c *Comparison) compareHoldings(remembered, found []translate.Holding, unit units.Display) {
	type place struct{ vessel, lot string }
	unseen, vessels := map[place]translate.Holding{}, map[string]bool{}
	for _, h := range found {
		unseen[place{h.VesselID, h.LotID}] = h
	}
	differs := func(h translate.Holding, stored, accounted ledger.Volume) {
		of := ""
		if h.Lot != "" {
			of = " of " + h.Lot
		}
		c.differs(h.VesselID, h.Vessel, "holds %s%s in the source, where the ledger accounts for %s",
			unit.Amount(stored), of, unit.Amount(accounted))
	}
	for i, h := range remembered {
		at := place{h.VesselID, h.LotID}
		if stored := unseen[at].Stored; stored != h.Stored || stored != h.Accounted {
			differs(h, stored, h.Accounted)
		}
		delete(unseen, at)
		if i == 0 || remembered[i-1].VesselID != h.VesselID {
			c.Known = append(c.Known, Known{Vessel: h.Vessel})
		}
		c.Known[len(c.Known)-1].Volume += h.Book - h.Stored
		if h.Stored != 0 {
			vessels[h.VesselID] = true
		}
	}
	for _, h := range found {
		if _, isNew := unseen[place{h.VesselID, h.LotID}]; isNew && h.Stored != 0 {
			differs(h, h.Stored, 0)
		}
	}
	c.Vessels, c.Known = len(vessels), slices.DeleteFunc(c.Known, func(k Known) bool { return k.Volume == 0 })
	slices.SortStableFunc(c.Known, func(a, b Known) int { return cmp.Compare(b.Volume.Abs(), a.Volume.Abs()) })
}
