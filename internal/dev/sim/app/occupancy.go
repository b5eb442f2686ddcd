package app

import (
	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// occupancy stores the volume on a wine, and where that lies in a dated stay. It
// knows vessels only by name, and neither operators nor temperatures.
type occupancy struct {
	wines, stays, diary *table

	wine, stay           map[*cellar.Vessel]*record
	wineCount, stayCount int
}

func newOccupancy(s schema) *occupancy {
	return &occupancy{
		wines: s.table("wines"), stays: s.table("stays"), diary: s.table("diary"),
		wine: map[*cellar.Vessel]*record{}, stay: map[*cellar.Vessel]*record{},
	}
}

func (o *occupancy) open(books []cellar.Leg) (statements []Statement) {
	for _, leg := range books {
		if leg.After.Lot != nil {
			statements = append(statements, o.start(leg), o.arrive(leg.Vessel))
		}
	}
	return statements
}

func (o *occupancy) save(e *cellar.Entry) (forms []form) {
	from, to, whole := wholeMove(e)
	leave := func(v *cellar.Vessel) Statement { return o.stay[v].set(columns{"left_at": clock(e.Ready)}) }
	if whole {
		// A wine lies in one vessel at a time, so it leaves first.
		forms = append(forms, form{from.Vessel, []Statement{leave(from.Vessel)}})
		o.wine[to.Vessel] = o.wine[from.Vessel]
	}
	for _, leg := range e.Legs {
		var statements []Statement
		switch v := leg.Vessel; {
		case leg.Before == leg.After, whole && v == from.Vessel:
			continue
		case whole && v == to.Vessel:
			statements = []Statement{o.amend(leg), o.arrive(v)}
		case leg.Before.Lot == nil:
			statements = []Statement{o.start(leg), o.arrive(v)}
		case leg.After.Lot == nil:
			statements = []Statement{o.wine[v].set(columns{"litres": litres(0)}), leave(v)}
		default:
			statements = []Statement{o.amend(leg)}
		}
		forms = append(forms, form{leg.Vessel, statements})
	}
	return forms
}

func (o *occupancy) start(leg cellar.Leg) (insert Statement) {
	o.wineCount++
	o.wine[leg.Vessel], insert = o.wines.insert(integer(o.wineCount), text(leg.After.Lot.Code), litres(leg.After.Volume))
	return insert
}

func (o *occupancy) amend(leg cellar.Leg) Statement {
	return o.wine[leg.Vessel].set(columns{"name": text(leg.After.Lot.Code), "litres": litres(leg.After.Volume)})
}

func (o *occupancy) arrive(v *cellar.Vessel) (insert Statement) {
	o.stayCount++
	o.stay[v], insert = o.stays.insert(integer(o.stayCount), o.wine[v].key(), vesselName(v), null)
	return insert
}

func (o *occupancy) log(e *cellar.Entry) (rows []record) {
	for _, line := range e.Lines {
		rows = append(rows, record{o.diary, capture.Row{
			null, code(e, nil), vesselName(line.From), vesselName(line.To), litres(line.Volume), litres(line.Loss), clock(e.Done),
		}})
	}
	return rows
}

func (o *occupancy) void(r *record, _ *cellar.Entry) Statement { return r.delete() }

func vesselName(v *cellar.Vessel) capture.Value {
	if v == nil {
		return null
	}
	return text(v.Name)
}
