package app

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/examples/mappings"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// Shape is where an app keeps its volumes. It names a mapping and a schema in
// examples/mappings.
type Shape string

// The shapes.
const (
	Tanks     Shape = "tanks"     // on the vessel's row
	Batches   Shape = "batches"   // on the lot's row, which points to its vessel
	Contents  Shape = "contents"  // on rows that are closed and inserted again
	Occupancy Shape = "occupancy" // behind a link table
)

// Shapes lists them all.
var Shapes = []Shape{Tanks, Batches, Contents, Occupancy}

// Mapping returns the shape's cellar.yaml.
func (s Shape) Mapping() []byte { return s.file(".yaml") }

// Tables describes the shape's tables as a source would.
func (s Shape) Tables() []capture.Table {
	var tables []capture.Table
	for _, t := range s.schema() {
		tables = append(tables, t.Table)
	}
	return tables
}

// Create returns the statements that create those of the shape's tables that are missing.
func (s Shape) Create(mysql bool) []string {
	var statements []string
	for _, t := range s.schema() {
		create := strings.Replace(t.create, "TABLE", "TABLE IF NOT EXISTS", 1)
		if mysql {
			create = strings.ReplaceAll(create, " timestamp", " datetime")
		}
		statements = append(statements, create)
	}
	return statements
}

func (s Shape) schema() schema { return parseSchema(string(s.file(".sql"))) }

func (s Shape) file(extension string) []byte {
	data, err := mappings.Files.ReadFile(string(s) + extension)
	if err != nil {
		panic("there is no shape " + s)
	}
	return data
}

// A store keeps the tables of one shape.
type store interface {
	// open inserts the rows that the app has on its first day.
	open(books []cellar.Leg) []Statement
	// save applies an entry's legs.
	save(e *cellar.Entry) []form
	// log returns an entry as rows of the log of work, which have no key yet.
	log(e *cellar.Entry) []record
	// void takes a row of that log back.
	void(r *record, e *cellar.Entry) Statement
}

func (s Shape) store() store {
	tables := s.schema()
	switch s {
	case Tanks:
		return newTanks(tables)
	case Batches:
		return newBatches(tables)
	case Contents:
		return newContents(tables)
	default:
		return newOccupancy(tables)
	}
}

// A form is what one press of the save button does to one vessel.
type form struct {
	vessel     *cellar.Vessel
	statements []Statement
}

// wholeMove finds wine that leaves one vessel altogether for an empty one, under
// the same name. Apps that store the volume with the lot move the lot's row.
func wholeMove(e *cellar.Entry) (from, to cellar.Leg, found bool) {
	emptied := slices.DeleteFunc(slices.Clone(e.Legs), func(l cellar.Leg) bool { return l.After.Lot != nil })
	filled := slices.DeleteFunc(slices.Clone(e.Legs), func(l cellar.Leg) bool { return l.Before.Lot != nil })
	if len(emptied) != 1 || len(filled) != 1 || emptied[0].Before.Lot != filled[0].After.Lot {
		return from, to, false
	}
	return emptied[0], filled[0], true
}

// code is what an app calls a kind of work: its own word, or else ours.
func code(e *cellar.Entry, own map[string]string) capture.Value {
	if word, ok := own[string(e.Kind)]; ok {
		return text(word)
	}
	return text(string(e.Kind))
}
