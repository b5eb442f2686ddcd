package movements

import (
	"cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

// Row is one vessel posting.
type Row struct {
	*ledger.Event
	ledger.Posting
	// Line is the posting's index in its event.
	Line int
}

// AppendRows adds an event's vessel postings to rows.
func AppendRows(rows []Row, e *ledger.Event) []Row {
	for line, posting := range e.Postings {
		if posting.Account == ledger.AccountVessel {
			rows = append(rows, Row{e, posting, line})
		}
	}
	return rows
}

// Type is a column's type, as Delta Lake names it.
type Type string

// All but Text are stored as 64-bit integers.
const (
	Text   Type = "string"
	Long   Type = "long"
	Time   Type = "timestamp"     // microseconds since 1970, in UTC
	Litres Type = "decimal(18,3)" // unscaled, that is millilitres
)

// Column is a column of the table.
type Column struct {
	Name string
	Type Type
	// Optional columns have null in place of "" and 0.
	Optional bool
	// Bounded columns have their range noted for each file, so that queries can skip it.
	Bounded bool

	text   func(Row) string
	number func(Row) int64
}

// Columns is a stored format: a column's field id is its index plus one.
var Columns = []Column{
	{Name: "site", Type: Text, text: func(r Row) string { return r.Site }},
	{Name: "seq", Type: Long, Bounded: true, number: func(r Row) int64 { return r.Seq }},
	{Name: "line", Type: Long, number: func(r Row) int64 { return int64(r.Line) }},
	{Name: "event_id", Type: Text, text: func(r Row) string { return r.ID }},
	{Name: "kind", Type: Text, text: func(r Row) string { return string(r.Kind) }},
	{Name: "basis", Type: Text, text: func(r Row) string { return string(r.Basis) }},
	{Name: "reason", Type: Text, Optional: true, text: func(r Row) string { return r.Reason }},
	{Name: "operator", Type: Text, Optional: true, text: func(r Row) string { return r.Operator }},
	{Name: "event_ts", Type: Time, Bounded: true, number: func(r Row) int64 { return r.EventTime.UnixMicro() }},
	{Name: "recorded_ts", Type: Time, Bounded: true, number: func(r Row) int64 { return r.RecordedTime.UnixMicro() }},
	{Name: "reverses", Type: Long, Optional: true, number: func(r Row) int64 { return *cmp.Or(r.Reverses, new(int64)) }},
	{Name: "vessel_id", Type: Text, text: func(r Row) string { return r.VesselID }},
	{Name: "vessel", Type: Text, text: func(r Row) string { return cmp.Or(r.Vessel, r.VesselID) }},
	{Name: "lot_id", Type: Text, Optional: true, text: func(r Row) string { return cmp.Or(r.LotID, r.Lot) }},
	{Name: "lot", Type: Text, Optional: true, text: func(r Row) string { return cmp.Or(r.Lot, r.LotID) }},
	{Name: "signed_volume_l_20c", Type: Litres, number: func(r Row) int64 { return int64(r.Volume) }},
	{Name: "signed_volume_ml_20c", Type: Long, number: func(r Row) int64 { return int64(r.Volume) }},
}

// Bounds returns the least and the greatest value of a Bounded column in some rows.
func (c Column) Bounds(rows []Row) (low, high int64) {
	low, high = c.number(rows[0]), c.number(rows[0])
	for _, row := range rows {
		low, high = min(low, c.number(row)), max(high, c.number(row))
	}
	return low, high
}
