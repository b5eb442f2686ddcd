package app

import (
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
)

// batches stores the volume on a batch, which points to its vessel. A split
// inserts a child batch, and a batch that runs out is deleted softly.
type batches struct {
	staff, vessels, batches, probes, movements, bottleRuns *table

	lying            map[*cellar.Vessel]*record
	probed           map[*cellar.Vessel]time.Time
	made, probeCount int
}

var batchesCodes = map[string]string{"receive": "intake", "dispatch": "sale", "addition": "sulphur"}

func newBatches(s schema) *batches {
	return &batches{
		staff: s.table("staff"), vessels: s.table("vessels"), batches: s.table("batches"),
		probes: s.table("probe_readings"), movements: s.table("movements"), bottleRuns: s.table("bottle_runs"),
		lying: map[*cellar.Vessel]*record{}, probed: map[*cellar.Vessel]time.Time{},
	}
}

func (b *batches) open(books []cellar.Leg) (statements []Statement) {
	for _, name := range cellar.Staff {
		statements = append(statements, b.staff.add(staffID(name), text(name)))
	}
	for _, leg := range books {
		v := leg.Vessel
		statements = append(statements, b.vessels.add(vesselKey(v), text(v.Name), text(string(v.Class)), litres(v.Capacity)))
		statements = append(statements, b.probe(leg, cellar.Opened)...)
		if leg.After.Lot != nil {
			statements = append(statements, b.start(leg))
		}
	}
	return statements
}

func (b *batches) save(e *cellar.Entry) (forms []form) {
	from, to, whole := wholeMove(e)
	for _, leg := range e.Legs {
		statements, batch := b.probe(leg, e.Ready), b.lying[leg.Vessel]
		switch {
		case leg.Before == leg.After:
		case whole && leg.Vessel == from.Vessel:
			continue
		case whole && leg.Vessel == to.Vessel:
			b.lying[to.Vessel] = b.lying[from.Vessel]
			statements = append(statements, b.lying[to.Vessel].set(placement(leg)))
		case leg.Before.Lot == nil:
			statements = append(statements, b.start(leg))
		case leg.After.Lot == nil:
			statements = append(statements, batch.set(columns{"amount": litres(0), "deleted_at": clock(e.Ready)}))
		default:
			changes := placement(leg)
			changes["label"], changes["abv"] = text(leg.After.Lot.Code), tenths(leg.After.Lot.Alcohol)
			statements = append(statements, batch.set(changes))
		}
		forms = append(forms, form{leg.Vessel, statements})
	}
	return forms
}

func (b *batches) start(leg cellar.Leg) (insert Statement) {
	b.made++
	lot, place := leg.After.Lot, placement(leg)
	b.lying[leg.Vessel], insert = b.batches.insert(text(fmt.Sprint("b", b.made)), text(lot.Code), tenths(lot.Alcohol),
		place["vessel_id"], place["amount"], place["amount_unit"], null)
	return insert
}

// placement gives large vessels in hectolitres, as people speak of them.
func placement(leg cellar.Leg) columns {
	amount, unit := litres(leg.After.Volume), "L"
	if leg.Vessel.Capacity > 5000*ledger.Litre {
		amount, unit = hectolitres(leg.After.Volume), "hL"
	}
	return columns{"vessel_id": vesselKey(leg.Vessel), "amount": amount, "amount_unit": text(unit)}
}

// probe inserts a leg's temperature, timed after the vessel's earlier ones.
func (b *batches) probe(leg cellar.Leg, at time.Time) []Statement {
	if leg.Celsius == nil {
		return nil
	}
	b.probeCount++
	b.probed[leg.Vessel] = later(at, b.probed[leg.Vessel].Add(time.Second))
	return []Statement{b.probes.add(integer(b.probeCount), vesselKey(leg.Vessel), celsius(leg), clock(b.probed[leg.Vessel]))}
}

func (b *batches) log(e *cellar.Entry) (rows []record) {
	const bottleML = 750
	for _, line := range e.Lines {
		row := record{b.movements, capture.Row{
			null, code(e, batchesCodes), vesselKey(line.From), vesselKey(line.To), litres(line.Volume), litres(line.Loss),
		}}
		if e.Kind == ledger.KindBottle {
			row = record{b.bottleRuns, capture.Row{
				null, vesselKey(line.From), integer(int(line.Volume / bottleML)), integer(bottleML), litres(line.Loss + line.Volume%bottleML),
			}}
		}
		row.row = append(row.row, staffID(e.Operator), clock(e.Done), null)
		rows = append(rows, row)
	}
	return rows
}

func (b *batches) void(r *record, e *cellar.Entry) Statement {
	return r.set(columns{"deleted_at": clock(e.Ready)})
}

func vesselKey(v *cellar.Vessel) capture.Value {
	if v == nil {
		return null
	}
	return text(fmt.Sprint("v", v.ID))
}

func staffID(name string) capture.Value { return integer(1 + slices.Index(cellar.Staff, name)) }
