package ledger

import "time"

// Evidence is what an event was made from.
type Evidence struct {
	Origin Origin `json:"origin"`
	// Epoch starts at 1, and each resync raises it.
	Epoch int64 `json:"epoch"`
	// Position and CommitTime say where and when the first of the rows changed.
	Position   string    `json:"position,omitempty"`
	CommitTime time.Time `json:"commit_ts,omitzero"`
	// StatedTime is the time that the source gave, where the event could not take it.
	StatedTime string `json:"stated_time,omitempty"`
	// Rule is the rule behind an inferred event.
	Rule       string     `json:"rule,omitempty"`
	Correction Correction `json:"correction,omitempty"`
	// Temperature is the one used, in °C, where there was just one.
	Temperature *float64 `json:"temperature_c,omitempty"`
	Rows        []Row    `json:"rows,omitempty"`
	// RowsOmitted counts the rows that the event had no room for.
	RowsOmitted int64 `json:"rows_omitted,omitempty"`
	// Request is the key of the request behind an event that a person booked.
	Request   string `json:"request,omitempty"`
	Proposer  string `json:"proposer,omitempty"`
	Approver  string `json:"approver,omitempty"`
	Rationale string `json:"rationale,omitempty"`
	Facts     []Fact `json:"facts,omitempty"`
}

// Row is a row of the source that an event cites.
type Row struct {
	Role     Role   `json:"role"`
	Table    string `json:"table"`
	Key      string `json:"key"`
	VesselID string `json:"vessel_id,omitempty"`
	// Before and After are the row's volume in the source's Unit, or empty for none.
	Before      string   `json:"before,omitempty"`
	After       string   `json:"after,omitempty"`
	Unit        string   `json:"unit,omitempty"`
	Temperature *float64 `json:"temperature_c,omitempty"`
	// Columns are the mapped columns that changed; of an operation, all that are set.
	Columns []Column `json:"columns,omitempty"`
}

// Column is one value of a [Row] before and after a change.
type Column struct {
	Name   string `json:"name"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}
