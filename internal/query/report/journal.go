package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// journal is a period as the groups of lots saw it.
type journal struct {
	opening, moves, closing []Entry

	groupOf func(excise.LotView) string
	lots    map[string]*lot
	// pending are the describes of lots that the walk has not come to, in order of time.
	pending []projection.Description
}

// lot is a lot as it is at the point that a walk has reached.
type lot struct {
	id, group string
	view      excise.LotView
	onHand    ledger.Volume
}

// walk goes through a period in order of time. A reversal has the time of the event
// that it undoes, so leaving both out changes no stock and inflates no line.
func walk(store *projection.Store, basis Basis, groupOf func(excise.LotView) string) (*journal, error) {
	j := &journal{groupOf: groupOf, lots: map[string]*lot{}}
	before, last := basis.Period.From.Add(-time.Microsecond), basis.Period.Last()
	if err := j.begin(store, basis.Seq, before); err != nil {
		return nil, err
	}
	j.opening = j.stock(basis.Period.From)
	err := store.Each(projection.Query{After: &before, Until: &last, UpToSeq: basis.Seq, Standing: true, Moving: true}, func(e projection.Entry) error {
		j.describeUpTo(e.EventTime, e.Seq)
		j.post(&e.Event)
		return nil
	})
	j.describeUpTo(last, basis.Seq)
	j.closing = j.stock(last)
	return j, err
}

// begin sets each lot to what it was, and what there was of it, at a moment.
func (j *journal) begin(store *projection.Store, seq int64, at time.Time) error {
	described, err := store.Descriptions(seq)
	if err != nil {
		return err
	}
	j.pending = slices.DeleteFunc(described, func(d projection.Description) bool { return d.Type != ledger.SubjectLot })
	slices.SortStableFunc(j.pending, func(a, b projection.Description) int { return a.EventTime.Compare(b.EventTime) })
	// Work is often dated before the day on which its lot was entered.
	for _, d := range j.pending {
		if j.lots[d.ID] == nil {
			j.add(d.Subject)
		}
	}
	j.describeUpTo(at, seq)
	holdings, err := store.Holdings(projection.Scope{AsOf: &at, UpToSeq: seq})
	for _, h := range holdings {
		j.lot(h.LotID).onHand += h.Volume
	}
	return err
}

func (j *journal) add(subject ledger.Subject) {
	view := excise.ViewOf(subject)
	j.lots[subject.ID] = &lot{id: subject.ID, view: view, group: j.groupOf(view)}
}

// lot calls a lot that no event describes by its id, which cannot change later.
func (j *journal) lot(id string) *lot {
	if j.lots[id] == nil {
		j.add(ledger.Subject{ID: id, Name: id})
	}
	return j.lots[id]
}

// describeUpTo takes in the describes up to an event. One that puts a lot into
// another group moves all that is on hand of it.
func (j *journal) describeUpTo(at time.Time, seq int64) {
	for len(j.pending) > 0 && cmp.Or(j.pending[0].EventTime.Compare(at), cmp.Compare(j.pending[0].Seq, seq)) <= 0 {
		d := j.pending[0]
		j.pending = j.pending[1:]
		was := j.lots[d.ID]
		j.add(d.Subject)
		is := j.lots[d.ID]
		is.onHand = was.onHand
		if is.group != was.group && is.onHand != 0 {
			j.cross(&ledger.Event{Seq: d.Seq, EventTime: d.EventTime, Kind: ledger.KindDescribe}, &part{lot: was}, &part{lot: is}, is.onHand)
		}
	}
}

// stock lists what is on hand, by group and lot.
func (j *journal) stock(at time.Time) (entries []Entry) {
	for _, l := range j.lots {
		if l.onHand != 0 {
			entries = append(entries, Entry{Time: at, Group: l.group, LotID: l.id, Lot: l.view.Name, Volume: l.onHand, lot: l})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Lot, b.Lot), cmp.Compare(a.LotID, b.LotID))
	})
	return entries
}

// enter adds an entry against an outside account or another group.
func (j *journal) enter(e *ledger.Event, p *part, volume ledger.Volume, account ledger.Account, other string) {
	if volume != 0 {
		j.moves = append(j.moves, Entry{
			Seq: e.Seq, Time: e.EventTime, Kind: e.Kind, Reason: e.Reason, Operator: e.Operator,
			Group: p.group, LotID: p.id, Lot: p.view.Name, Vessels: p.vessels,
			Account: account, Other: other, Volume: volume, lot: p.lot,
		})
	}
}

func (j *journal) cross(e *ledger.Event, from, to *part, volume ledger.Volume) {
	j.enter(e, from, -volume, "", to.group)
	j.enter(e, to, volume, "", from.group)
}
