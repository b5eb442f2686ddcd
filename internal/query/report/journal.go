package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// journal is a period as the groups of lots saw it. It has the entries of every place,
// so that what leaves one bond is to the millilitre what enters the other.
type journal struct {
	opening, moves, closing []Entry
	// unplaced is what was on hand at the end and had none of the filter's attributes.
	unplaced ledger.Volume

	basis   Basis
	groupOf func(excise.LotView) string
	// form puts the entries on their lines. It is nil for the register.
	form    *form
	lots    map[string]*lot
	vessels map[string]ledger.Subject
	// pending are the describes that the walk has not come to, in order of time.
	pending []projection.Description
}

// lot is a lot as it is at the point that a walk has reached.
type lot struct {
	id, group  string
	view       excise.LotView
	attributes []ledger.Fact
	// held is what each vessel has of it, by the vessel's id.
	held map[string]ledger.Volume
}

// place is the values that some wine has in the attributes of the basis's filter. Without a filter, all wine is in one.
type place struct{ key, name string }

// elsewhere is the place of the wine that is not within the basis.
var elsewhere = place{"elsewhere", "elsewhere"}

func (j *journal) placeOf(vesselID string, l *lot) place {
	if j.basis.Within != nil && !j.basis.Within(vesselID, l.id) {
		return elsewhere
	}
	if len(j.basis.Where) == 0 {
		return place{}
	}
	filter := j.basis.Where.Of(j.vessels[vesselID].Attributes, l.attributes)
	return place{filter.Key(), filter.String()}
}

// walk goes through a period in order of time. A reversal has the time of the event
// that it undoes, so leaving both out changes no stock and inflates no line.
func walk(store *projection.Store, basis Basis, groupOf func(excise.LotView) string, form *form) (*journal, error) {
	j := &journal{basis: basis, groupOf: groupOf, lots: map[string]*lot{}, vessels: map[string]ledger.Subject{}}
	before, last := basis.Period.From.Add(-time.Microsecond), basis.Period.Last()
	if err := j.begin(store, before); err != nil {
		return nil, err
	}
	j.form, j.opening = form, j.stock(basis.Period.From)
	err := store.Each(projection.Query{After: &before, Until: &last, UpToSeq: basis.Seq, Standing: true, Moving: true}, func(e projection.Entry) error {
		j.describeUpTo(e.EventTime, e.Seq)
		j.post(&e.Event)
		return nil
	})
	j.describeUpTo(last, basis.Seq)
	j.closing = j.stock(last)
	chosen, nowhere := basis.Where.Key(), basis.Where.Of(nil, nil).Key()
	for _, e := range j.closing {
		if e.place == nowhere && e.place != chosen {
			j.unplaced += e.Volume
		}
	}
	for _, entries := range []*[]Entry{&j.opening, &j.moves, &j.closing} {
		*entries = slices.DeleteFunc(*entries, func(e Entry) bool { return e.place != chosen || e.Volume == 0 })
	}
	return j, err
}

// begin sets each lot and vessel to what it was, and what there was of each lot, at a moment.
func (j *journal) begin(store *projection.Store, at time.Time) (err error) {
	if j.pending, err = j.basis.descriptions(store); err != nil {
		return err
	}
	// Work is often dated before the day on which its lot was entered.
	for _, d := range j.pending {
		if _, known := j.vessels[d.ID]; d.Type == ledger.SubjectVessel && !known {
			j.vessels[d.ID] = d.Subject
		} else if d.Type == ledger.SubjectLot && j.lots[d.ID] == nil {
			j.add(d.Subject)
		}
	}
	j.describeUpTo(at, j.basis.Seq)
	holdings, err := store.Holdings(projection.Scope{AsOf: &at, UpToSeq: j.basis.Seq})
	for _, h := range holdings {
		j.lot(h.LotID).held[h.VesselID] += h.Volume
	}
	return err
}

func (j *journal) add(subject ledger.Subject) {
	view := excise.ViewOf(subject)
	j.lots[subject.ID] = &lot{id: subject.ID, view: view, group: j.groupOf(view), attributes: subject.Attributes, held: map[string]ledger.Volume{}}
}

// lot calls a lot that no event describes by its id, which cannot change later.
func (j *journal) lot(id string) *lot {
	if j.lots[id] == nil {
		j.add(ledger.Subject{ID: id, Name: id})
	}
	return j.lots[id]
}

// describeUpTo takes in the describes up to an event. One that puts wine into
// another group or place moves all that is on hand of it.
func (j *journal) describeUpTo(at time.Time, seq int64) {
	for len(j.pending) > 0 && cmp.Or(j.pending[0].EventTime.Compare(at), cmp.Compare(j.pending[0].Seq, seq)) <= 0 {
		d := j.pending[0]
		j.pending = j.pending[1:]
		e, first := &ledger.Event{Seq: d.Seq, EventTime: d.EventTime, Kind: ledger.KindDescribe}, len(j.moves)
		if d.Type == ledger.SubjectLot {
			j.describeLot(e, d.Subject)
		} else {
			j.describeVessel(e, d.Subject)
		}
		if j.form != nil {
			j.form.described(j, first)
		}
	}
}

func (j *journal) describeLot(e *ledger.Event, subject ledger.Subject) {
	was := j.lots[subject.ID]
	j.add(subject)
	is := j.lots[subject.ID]
	is.held = was.held
	moved := map[[2]place]ledger.Volume{}
	for id, volume := range is.held {
		moved[[2]place{j.placeOf(id, was), j.placeOf(id, is)}] += volume
	}
	ways := slices.SortedFunc(maps.Keys(moved), func(a, b [2]place) int {
		return cmp.Or(cmp.Compare(a[0].name, b[0].name), cmp.Compare(a[1].name, b[1].name))
	})
	for _, way := range ways {
		j.cross(e, &part{lot: was, place: way[0]}, &part{lot: is, place: way[1]}, moved[way])
	}
}

func (j *journal) describeVessel(e *ledger.Event, is ledger.Subject) {
	if len(j.basis.Where) == 0 || slices.Equal(j.vessels[is.ID].Attributes, is.Attributes) {
		return
	}
	var within []*part
	for _, l := range j.lots {
		if l.held[is.ID] != 0 {
			within = append(within, &part{lot: l, place: j.placeOf(is.ID, l), vessels: []string{is.Name}})
		}
	}
	slices.SortFunc(within, func(a, b *part) int { return cmp.Compare(a.id, b.id) })
	j.vessels[is.ID] = is
	for _, was := range within {
		j.cross(e, was, &part{lot: was.lot, place: j.placeOf(is.ID, was.lot), vessels: was.vessels}, was.held[is.ID])
	}
}

// stock lists what is on hand, by group, lot and place.
func (j *journal) stock(at time.Time) (entries []Entry) {
	for _, l := range j.lots {
		byPlace := map[string]ledger.Volume{}
		for id, volume := range l.held {
			byPlace[j.placeOf(id, l).key] += volume
		}
		for key, volume := range byPlace {
			entries = append(entries, Entry{Time: at, Group: l.group, LotID: l.id, Lot: l.view.Name, Volume: volume, AppVolume: volume, lot: l, place: key})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Lot, b.Lot), cmp.Compare(a.LotID, b.LotID))
	})
	return entries
}

// enter adds an entry against an outside account, another group or, with both, another place.
func (j *journal) enter(e *ledger.Event, p *part, volume ledger.Volume, account ledger.Account, other string) {
	if volume != 0 {
		j.moves = append(j.moves, Entry{
			Seq: e.Seq, Time: e.EventTime, Kind: e.Kind, Reason: e.Reason, Operator: e.Operator,
			Group: p.group, LotID: p.id, Lot: p.view.Name, Vessels: p.vessels,
			Account: account, Other: other, Volume: volume, AppVolume: appVolume(e, account, volume), lot: p.lot, place: p.place.key,
		})
	}
}

// cross takes wine to its new place as what it was, and only there into its new group.
func (j *journal) cross(e *ledger.Event, from, to *part, volume ledger.Volume) {
	if from.place.key != to.place.key {
		arrived := &part{lot: from.lot, place: to.place, vessels: to.vessels}
		j.enter(e, from, -volume, accountInBond, to.place.name)
		j.enter(e, arrived, volume, accountInBond, from.place.name)
		from = arrived
	}
	if from.group != to.group {
		j.enter(e, from, -volume, "", to.group)
		j.enter(e, to, volume, "", from.group)
	}
}
