package habits

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// Question says which time a [Report] is about.
type Question struct {
	// From and AsOf are the first and last event time that count, and KnownAt the
	// last recorded time. Each may be nil.
	From, AsOf, KnownAt *time.Time
	// Zone is the site's. It must be set.
	Zone *time.Location
}

func (q Question) events(store *projection.Store) (projection.Query, error) {
	seq, err := store.SeqAt(q.KnownAt)
	period := projection.Query{Until: q.AsOf, UpToSeq: seq}
	if q.From != nil {
		period.After = new(q.From.Add(-time.Microsecond))
	}
	return period, err
}

// By is a way to group the figures.
type By string

// The ways to group.
const (
	ByReason   By = "reason" // of adjusts: a movement's note is no reason for a gap
	ByVessel   By = "vessel" // a movement is an entry of each of its vessels
	ByOperator By = "operator"
	ByWeek     By = "week" // in which the work was done
)

// Ways lists every [By].
func Ways() []By { return []By{ByReason, ByVessel, ByOperator, ByWeek} }

// Report is the answer to a [Question].
type Report struct {
	// Seq is the last event that was known.
	Seq    int64
	Total  Figures
	Bridge Bridge
	// Groups has the weakest first: by unexplained litres, late entries, and then explained litres.
	Groups map[By][]Group
}

// Group is the figures of one reason, vessel, operator or week.
type Group struct {
	// ID is that of a vessel, and otherwise the same as Name. A vessel has today's name.
	ID, Name string
	Figures
}

// Ask answers a question from the events that stand: one that was reversed, as far
// as was known, counts nowhere.
func Ask(ctx context.Context, store *projection.Store, q Question) (*Report, error) {
	period, err := q.events(store)
	if err != nil {
		return nil, err
	}
	r := &Report{Seq: period.UpToSeq, Groups: map[By][]Group{}}
	groups := collector{}
	err = movement.Each(ctx, store, period, func(m *movement.Movement) error {
		if f := figuresOf(&m.Event, q.Zone); f != (Figures{}) {
			r.Total.add(&f)
			groups.add(&m.Event, &f, q.Zone)
		}
		if entered(&m.Event) {
			r.Bridge.add(&m.Event)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	vessels, err := store.Vessels()
	if err != nil {
		return nil, err
	}
	for _, v := range vessels {
		if g := groups[key{ByVessel, v.ID}]; g != nil {
			g.Name = v.Name
		}
	}
	for k, g := range groups {
		r.Groups[k.by] = append(r.Groups[k.by], *g)
	}
	for _, list := range r.Groups {
		slices.SortFunc(list, weakestFirst)
	}
	return r, nil
}

type key struct {
	by By
	id string
}

// keysOf returns the groups that a movement counts in.
func keysOf(e *ledger.Event, zone *time.Location) map[key]bool {
	keys := map[key]bool{{ByOperator, e.Operator}: true, {ByWeek, dates.Week.Around(e.EventTime, zone).Name}: true}
	if e.Kind == ledger.KindAdjust {
		keys[key{ByReason, e.Reason}] = true
	}
	for _, p := range e.Postings {
		if p.Account == ledger.AccountVessel {
			keys[key{ByVessel, p.VesselID}] = true
		}
	}
	return keys
}

type collector map[key]*Group

// add enters a movement's figures in each of its groups.
func (t collector) add(e *ledger.Event, f *Figures, zone *time.Location) {
	for k := range keysOf(e, zone) {
		if t[k] == nil {
			t[k] = &Group{ID: k.id, Name: k.id}
		}
		t[k].add(f)
	}
}

func weakestFirst(a, b Group) int {
	return cmp.Or(
		cmp.Compare(b.Shortage+b.Surplus, a.Shortage+a.Surplus), cmp.Compare(b.Late(), a.Late()), cmp.Compare(b.Explained, a.Explained),
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID),
	)
}
