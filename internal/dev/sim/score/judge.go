package score

import (
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// A judge holds one ledger against the year that it was made of.
type judge struct {
	*year
	outcome
	window  time.Duration
	thermal bool
	// standing has the events of each piece of work that were not reversed.
	standing map[*app.Work][]*ledger.Event

	// proposed has what the right proposals would move, for each piece of work.
	proposed map[*app.Work]moves
	tally    Tally
	faults   []Fault
}

func newJudge(y *year, mapped mapping.Mapping, out outcome) *judge {
	j := &judge{
		year: y, outcome: out, window: mapped.Pairing.Window, thermal: hasTemperatures(mapped),
		standing: map[*app.Work][]*ledger.Event{}, proposed: map[*app.Work]moves{},
	}
	undone := map[int64]bool{}
	for _, event := range out.events {
		if event.Reverses != nil {
			undone[event.Seq], undone[*event.Reverses] = true, true
		}
	}
	for i := range out.events {
		if cause := j.cause(&out.events[i]); cause != nil && !undone[out.events[i].Seq] {
			j.standing[cause.Work] = append(j.standing[cause.Work], &out.events[i])
		}
	}
	return j
}

// cause returns the transaction that an event names, or nil for the snapshot.
func (j *judge) cause(event *ledger.Event) *app.Transaction {
	i, err := strconv.Atoi(event.Evidence.Position)
	if err != nil {
		return nil
	}
	// Of those that one poll found, it is the one that it cites, or that changed most of the event's vessels.
	best, most, moved := i, 0, moves{}.add(event)
	for n := i; j.Poll > 0 && n >= 0 && j.seenAt(n).Equal(j.seenAt(i)); n-- {
		shared := 0
		for name, change := range stored(j.transactions[n].Work.Entry) {
			if moved[name] != 0 && change != 0 {
				shared++
			}
			if moved[name] != 0 && (moved[name]-change).Abs() <= change.Abs()/20 {
				shared += 2
			}
		}
		work := j.transactions[n].Work
		if slices.ContainsFunc(event.Evidence.Rows, func(row ledger.Row) bool { return work.Wrote(row.Table, row.Key) }) {
			return &j.transactions[n]
		}
		if work.Entry.Kind == event.Kind {
			shared *= 2
		}
		if shared > most {
			best, most = n, shared
		}
	}
	return &j.transactions[best]
}

// count records a case, which the ledger got right unless there is a problem.
func (j *judge) count(measure Measure, work *app.Work, problem string) {
	j.tally[measure].Cases++
	if (problem == "") == (measure < FalseMovements) {
		j.tally[measure].Hits++
	}
	if problem != "" {
		j.faults = append(j.faults, Fault{Measure: measure, problem: problem, work: work, judge: j})
	}
}

// moves are changes of volume by the vessel's name.
type moves map[string]ledger.Volume

func (m moves) add(event *ledger.Event) moves {
	for _, posting := range event.Postings {
		if posting.Account == ledger.AccountVessel {
			m[posting.Vessel] += posting.Volume
			if m[posting.Vessel] == 0 {
				delete(m, posting.Vessel)
			}
		}
	}
	return m
}

// stored is what some entries together did to the stored volumes.
func stored(entries ...*cellar.Entry) moves {
	m := moves{}
	for _, entry := range entries {
		for _, leg := range entry.Legs {
			m[leg.Vessel.Name] += leg.Change()
		}
	}
	return m
}

// near reports whether the ledger's litres for a vessel of an entry are right.
func (j *judge) near(got, want ledger.Volume, entry *cellar.Entry) bool {
	slack := ledger.Volume(2)
	if j.thermal {
		slack += want.Abs() / 200
		for _, leg := range entry.Legs {
			if leg.After.Lot == nil {
				slack += leg.Vessel.Capacity / 200
			}
		}
	}
	return (got-want).Abs() <= slack && (got == 0) == (want == 0)
}
