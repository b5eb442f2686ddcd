package score

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
)

// accounts measures [Accounted].
func (j *judge) accounts() {
	book, source, entered := moves{}, moves{}, map[*app.Work]bool{}
	for _, leg := range j.books {
		source[leg.Vessel.Name] = leg.After.Volume
	}
	var last rest
	for _, rest := range j.rests {
		changedBy := map[string][]*app.Work{}
		for _, transaction := range j.transactions[last.transactions:rest.transactions] {
			if work := transaction.Work; !entered[work] {
				entered[work] = true
				for _, leg := range work.Entry.Legs {
					if name := leg.Vessel.Name; leg.Change() != 0 {
						source[name] += leg.Change()
						changedBy[name] = append(changedBy[name], work)
					}
				}
			}
		}
		for i := last.events; i < rest.events; i++ {
			event := &j.events[i]
			book.add(event)
			for name := range (moves{}).add(event) {
				if cause := j.cause(event); cause != nil && changedBy[name] == nil {
					changedBy[name] = []*app.Work{cause.Work}
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(changedBy)) {
			problem := ""
			if book[name] != source[name] {
				problem = fmt.Sprintf("%s has %s L in the book and %s L in the source", name, book[name], source[name])
			}
			for _, work := range changedBy[name] {
				j.count(Accounted, work, problem)
			}
		}
		last = rest
	}
}

// dips measures [ThermalAtRest] and [ThermalAfterWork], in a flawless year.
func (j *judge) dips() {
	worked := map[*cellar.Vessel]bool{}
	for i := range j.works {
		work := &j.works[i]
		adjusted := moves{}
		for _, event := range j.standing[work] {
			if event.Kind == ledger.KindAdjust {
				adjusted.add(event)
			}
		}
		for _, leg := range work.Entry.Legs {
			if work.Entry.Kind != ledger.KindObserve {
				worked[leg.Vessel] = worked[leg.Vessel] || leg.Change() != 0
				continue
			}
			measure, problem := ThermalAtRest, ""
			if worked[leg.Vessel] {
				measure = ThermalAfterWork
			}
			if gap := adjusted[leg.Vessel.Name]; gap != 0 {
				problem = fmt.Sprintf("%s was adjusted by %s L", leg.Vessel.Name, gap)
			}
			j.count(measure, work, problem)
			if problem != "" {
				j.faults[len(j.faults)-1].vessel = leg.Vessel
			}
			worked[leg.Vessel] = false
		}
	}
}
