package mapping

import (
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// Mapping says where an app keeps its wine, and how to read its changes. Its
// JSON names are the keys of cellar.yaml, whose manual describes each.
type Mapping struct {
	Site string `json:"site"`
	// Location is the zone of source times that have none. Nil is UTC.
	Location *time.Location `json:"-"`
	// Display is the unit of the sentences in findings. Nothing that is booked depends on it.
	Display units.Display `json:"-"`
	// OpeningAt is the event time of the opening balances. Zero is the snapshot's.
	OpeningAt time.Time `json:"opening_at,omitzero"`
	// HistorySince is the time from which on the first snapshot books the logged work. Zero is none.
	HistorySince time.Time `json:"history_since,omitzero"`

	Vessels      []VesselTable      `json:"vessels,omitempty"`
	Lots         []LotTable         `json:"lots,omitempty"`
	Volumes      []VolumeTable      `json:"volumes,omitempty"`
	Temperatures []TemperatureTable `json:"temperatures,omitempty"`
	Operations   []OperationTable   `json:"operations,omitempty"`

	Pairing Pairing `json:"pairing"`
	// Reference says, by kind, whose figure is booked where two nearly agree:
	// "vessels" or "operation". A kind that is left out has its default.
	Reference map[ledger.Kind]string `json:"reference,omitempty"`
	// DipTolerance is a fraction of the volume, such as 0.003.
	DipTolerance float64 `json:"dip_tolerance"`
	Rules        []Rule  `json:"rules,omitempty"`
}

// Pairing says how far apart the parts of one movement may be.
type Pairing struct {
	Window time.Duration `json:"window"`
	// Tolerance is a fraction of the movement, such as 0.02.
	Tolerance float64 `json:"tolerance"`
}

// Field says where a value comes from. The zero Field is not mapped.
type Field struct {
	// Text is a column's name, or else an expression over the row.
	Text string `json:"text"`
	// Constant makes Text the value itself.
	Constant bool `json:"constant,omitempty"`
}

// Link points to a vessel or lot: for each table that may list it, the field
// that holds its key. The table's name is empty where there is no choice.
type Link map[string]Field

// Rows are the rows of a table that a part of the mapping is about.
type Rows struct {
	Table string `json:"table"`
	// Key names the columns that identify a row, if not the primary key.
	Key   []string `json:"key,omitempty"`
	Where Field    `json:"where,omitzero"`
}

// Units says what a table's volumes are measured in: litres, unless one is set.
type Units struct {
	Unit       string `json:"unit,omitempty"`
	UnitColumn Field  `json:"unit_column,omitzero"`
}

// Remarks are what a row says about the work that changed it.
type Remarks struct {
	Time     Field `json:"time,omitzero"`
	Operator Field `json:"operator,omitzero"`
	Note     Field `json:"note,omitzero"`
}

// VesselTable is a table that lists vessels. Its units are those of Capacity.
type VesselTable struct {
	Rows
	Units
	Name     Field `json:"name,omitzero"`
	Class    Field `json:"class,omitzero"`
	Capacity Field `json:"capacity,omitzero"`
	// Group is the group of barrels that the vessel is in. It is read as the attribute "group".
	Group      Field            `json:"group,omitzero"`
	Attributes map[string]Field `json:"attributes,omitempty"`
}

// LotTable is a table that lists lots.
type LotTable struct {
	Rows
	Name    Field `json:"name,omitzero"`
	Alcohol Field `json:"alcohol,omitzero"`
	// Time is when a change to the row took effect.
	Time       Field            `json:"time,omitzero"`
	Attributes map[string]Field `json:"attributes,omitempty"`
}

// VolumeTable is a table whose rows store a volume.
type VolumeTable struct {
	Rows
	Units
	Remarks
	Vessel      Link  `json:"vessel"`
	Lot         Link  `json:"lot,omitempty"`
	Volume      Field `json:"volume"`
	Temperature Field `json:"temperature,omitzero"`
	// TemperatureUnit is "C", the default, or "F".
	TemperatureUnit string `json:"temperature_unit,omitempty"`
}

// TemperatureTable is a table of sensor readings.
type TemperatureTable struct {
	Rows
	Vessel          Link   `json:"vessel"`
	Temperature     Field  `json:"temperature"`
	TemperatureUnit string `json:"temperature_unit,omitempty"`
	Time            Field  `json:"time,omitzero"`
}

// OperationTable is the app's own log of work.
type OperationTable struct {
	Rows
	Units
	Remarks
	Kind Field `json:"kind"`
	// Kinds gives the kind, or "ignore", for each of the app's codes.
	Kinds  map[string]string `json:"kinds,omitempty"`
	From   Link              `json:"from,omitempty"`
	To     Link              `json:"to,omitempty"`
	Volume Field             `json:"volume,omitzero"`
	// Loss leaves From on top of Volume.
	Loss Field `json:"loss,omitzero"`
	// Vessel takes the place of From and To in a log with one row a vessel. Volume is
	// then negative for wine that left.
	Vessel Link `json:"vessel,omitempty"`
	// Lot is the wine that the row is about.
	Lot Link `json:"lot,omitempty"`
	// Job has one value in all rows of a job.
	Job Field `json:"job,omitzero"`
	// Reverses is the key of the row that this one takes back.
	Reverses Field `json:"reverses,omitzero"`
	// FromGroup and ToGroup name groups, as [VesselTable.Group] gives them.
	FromGroup Field `json:"from_group,omitzero"`
	ToGroup   Field `json:"to_group,omitzero"`
}

// Rule gives a kind or a reason to changes about which the app stated nothing.
type Rule struct {
	Name   string      `json:"name"`
	When   string      `json:"when"`
	Kind   ledger.Kind `json:"kind,omitempty"`
	Reason string      `json:"reason,omitempty"`
}

// Error is a mistake in a [Mapping].
type Error struct {
	// Path is the key at fault, such as "volumes[0].volume".
	Path string
	// Problem names the cause and the fix.
	Problem string
}

func (e *Error) Error() string { return e.Path + ": " + e.Problem }
