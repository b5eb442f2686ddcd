package app

import (
	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// tanks stores volume, temperature, operator and note on the vessel's row. The
// note stays there until someone writes another.
type tanks struct {
	lots, tanks, operations *table

	rows   map[*cellar.Vessel]*record
	listed map[int]bool // by the lot's id
}

var tanksCodes = map[string]string{"receive": "PRESS", "transfer": "XFER", "sample": "LAB", "addition": "SO2"}

func newTanks(s schema) *tanks {
	return &tanks{
		lots: s.table("lots"), tanks: s.table("tanks"), operations: s.table("operations"),
		rows: map[*cellar.Vessel]*record{}, listed: map[int]bool{},
	}
}

func (t *tanks) open(books []cellar.Leg) (statements []Statement) {
	for _, leg := range books {
		v := leg.Vessel
		row, insert := t.tanks.insert(integer(v.ID), text(v.Name), text(string(v.Class)), litres(v.Capacity),
			lotID(leg.After.Lot), litres(leg.After.Volume), celsius(leg), null, null)
		t.rows[v] = row
		statements = append(append(statements, t.list(leg.After.Lot)...), insert)
	}
	return statements
}

func (t *tanks) save(e *cellar.Entry) (forms []form) {
	for _, leg := range e.Legs {
		changes := columns{"lot_id": lotID(leg.After.Lot), "volume_l": litres(leg.After.Volume)}
		if leg.Celsius != nil {
			changes["temp_c"] = celsius(leg)
		}
		if e.Operator != "" {
			changes["updated_by"] = text(e.Operator)
		}
		if e.Note != "" {
			changes["note"] = text(e.Note)
		}
		forms = append(forms, form{leg.Vessel, append(t.list(leg.After.Lot), t.rows[leg.Vessel].set(changes))})
	}
	return forms
}

// list inserts a lot that the app has not heard of.
func (t *tanks) list(lot *cellar.Lot) []Statement {
	if lot == nil || t.listed[lot.ID] {
		return nil
	}
	t.listed[lot.ID] = true
	return []Statement{t.lots.add(integer(lot.ID), text(lot.Code), text(lot.Grape), integer(lot.Vintage), tenths(lot.Alcohol))}
}

func (t *tanks) log(e *cellar.Entry) (rows []record) {
	for _, line := range e.Lines {
		rows = append(rows, record{t.operations, capture.Row{
			null, code(e, tanksCodes), vesselID(line.From), vesselID(line.To), litres(line.Volume), litres(line.Loss),
			clock(e.Done), text(e.Operator), text(e.Note), null,
		}})
	}
	return rows
}

func (t *tanks) void(r *record, e *cellar.Entry) Statement {
	return r.set(columns{"voided_at": clock(e.Ready)})
}

func vesselID(v *cellar.Vessel) capture.Value {
	if v == nil {
		return null
	}
	return integer(v.ID)
}

func lotID(lot *cellar.Lot) capture.Value {
	if lot == nil {
		return null
	}
	return integer(lot.ID)
}

func celsius(leg cellar.Leg) capture.Value {
	if leg.Celsius == nil {
		return null
	}
	return tenths(*leg.Celsius)
}
