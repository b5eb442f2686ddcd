package app

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// contents never changes a volume: it closes the vessel's row and inserts
// another. Its log has a row for each vessel of a job, and nothing ties them together.
type contents struct {
	tanks, barrels, contents, journal *table

	current    map[*cellar.Vessel]*record
	references map[*cellar.Vessel]reference
	inserted   int
}

// reference points to a row of tanks or of barrels.
type reference struct{ tank, barrel capture.Value }

func newContents(s schema) *contents {
	return &contents{
		tanks: s.table("tanks"), barrels: s.table("barrels"), contents: s.table("contents"), journal: s.table("journal"),
		current: map[*cellar.Vessel]*record{}, references: map[*cellar.Vessel]reference{},
	}
}

func (c *contents) open(books []cellar.Leg) (statements []Statement) {
	tanks, barrels := 0, 0
	for _, leg := range books {
		if v := leg.Vessel; v.Class == cellar.Barrel {
			barrels++
			c.references[v] = reference{null, integer(barrels)}
			statements = append(statements, c.barrels.add(integer(barrels), text(v.Name), hectolitres(v.Capacity)))
		} else {
			tanks++
			c.references[v] = reference{integer(tanks), null}
			statements = append(statements, c.tanks.add(integer(tanks), text(v.Name), text(string(v.Class)), hectolitres(v.Capacity)))
		}
		statements = append(statements, c.reopen(leg, cellar.Opened, "", "")...)
	}
	return statements
}

func (c *contents) save(e *cellar.Entry) (forms []form) {
	for _, leg := range e.Legs {
		if leg.Before != leg.After {
			forms = append(forms, form{leg.Vessel, c.reopen(leg, e.Ready, e.Operator, e.Note)})
		}
	}
	return forms
}

func (c *contents) reopen(leg cellar.Leg, at time.Time, operator, note string) (statements []Statement) {
	if leg.Before.Lot != nil {
		statements = append(statements, c.current[leg.Vessel].set(columns{"state": text("closed")}))
	}
	if leg.After.Lot != nil {
		c.inserted++
		vessel := c.references[leg.Vessel]
		row, insert := c.contents.insert(integer(c.inserted), vessel.tank, vessel.barrel, text(leg.After.Lot.Code),
			hectolitres(leg.After.Volume), text("open"), clock(at), text(operator), text(note))
		c.current[leg.Vessel], statements = row, append(statements, insert)
	}
	return statements
}

func (c *contents) log(e *cellar.Entry) (rows []record) {
	var sides []cellar.Line // each with one vessel, and the job's total for it
	add := func(side cellar.Line) {
		if i := slices.IndexFunc(sides, func(s cellar.Line) bool { return s.From == side.From && s.To == side.To }); i >= 0 {
			sides[i].Volume += side.Volume
			sides[i].Loss += side.Loss
		} else if side.From != side.To {
			sides = append(sides, side)
		}
	}
	for _, line := range e.Lines {
		if line.From == line.To {
			line.To, line.Volume = nil, 0 // Of work within a vessel, only the loss goes out.
		}
		add(cellar.Line{From: line.From, Volume: line.Volume, Loss: line.Loss})
		add(cellar.Line{To: line.To, Volume: line.Volume})
	}
	for _, side := range sides {
		direction, vessel := "out", c.references[side.From]
		if side.From == nil {
			direction, vessel = "in", c.references[side.To]
		}
		rows = append(rows, record{c.journal, capture.Row{
			null, code(e, nil), text(direction), vessel.tank, vessel.barrel,
			hectolitres(side.Volume), hectolitres(side.Loss), clock(e.Done), text(e.Operator),
		}})
	}
	return rows
}

func (c *contents) void(r *record, _ *cellar.Entry) Statement { return r.delete() }
