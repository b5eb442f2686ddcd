package ledger

import "time"

// Evidence is what an event was made from.
type Evidence struct {
	Origin Origin `json:"origin" avro:"origin"`
	// Epoch starts at 1, and each resync raises it.
	Epoch int64 `json:"epoch" avro:"epoch"`
	// Position and CommitTime say where and when the first of the rows changed.
	Position   string    `json:"position,omitempty" avro:"position"`
	CommitTime time.Time `json:"commit_ts,omitzero" avro:"commit_ts"`
	// StatedTime is the time that the source gave, where the event could not take it.
	StatedTime string `json:"stated_time,omitempty" avro:"stated_time"`
	// Rule is the rule behind an inferred event.
	Rule       string     `json:"rule,omitempty" avro:"rule"`
	Correction Correction `json:"correction,omitempty" avro:"correction"`
	// Temperature is the one used, in °C, where there was just one.
	Temperature *float64 `json:"temperature_c,omitempty" avro:"temperature_c"`
	Rows        []Row    `json:"rows,omitempty" avro:"rows"`
	// RowsOmitted counts the rows that the event had no room for.
	RowsOmitted int64 `json:"rows_omitted,omitempty" avro:"rows_omitted"`
	// Request is the key of the request behind an event that a person booked.
	Request   string `json:"request,omitempty" avro:"request"`
	Proposer  string `json:"proposer,omitempty" avro:"proposer"`
	Approver  string `json:"approver,omitempty" avro:"approver"`
	Rationale string `json:"rationale,omitempty" avro:"rationale"`
	Facts     []Fact `json:"facts,omitempty" avro:"facts"`
}

// Row is a row of the source that an event cites.
type Row struct {
	Role     Role   `json:"role" avro:"role"`
	Table    string `json:"table" avro:"table"`
	Key      string `json:"key" avro:"key"`
	VesselID string `json:"vessel_id,omitempty" avro:"vessel_id"`
	// Before and After are the row's volume in the source's Unit, or empty for none.
	Before      string   `json:"before,omitempty" avro:"before"`
	After       string   `json:"after,omitempty" avro:"after"`
	Unit        string   `json:"unit,omitempty" avro:"unit"`
	Temperature *float64 `json:"temperature_c,omitempty" avro:"temperature_c"`
	// Columns are the mapped columns that changed; of an operation, all that are set.
	Columns []Column `json:"columns,omitempty" avro:"columns"`
}

// Column is one value of a [Row] before and after a change.
type Column struct {
	Name   string `json:"name" avro:"name"`
	Before string `json:"before,omitempty" avro:"before"`
	After  string `json:"after,omitempty" avro:"after"`
}
