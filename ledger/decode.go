package ledger

import (
	"errors"
	"fmt"
	"time"

	"github.com/linkedin/goavro/v2"
)

// ErrNotEvent marks bytes that are not the encoding of an event.
var ErrNotEvent = errors.New("not a ledger event")

// Decode reads an event from its Avro single-object encoding, and checks nothing
// else. Of an event from a later schema version, it reads the fields that it knows.
func Decode(data []byte) (Event, error) {
	if len(data) > MaxEventBytes {
		return Event{}, fmt.Errorf("%w: it has more than %d bytes", ErrNotEvent, MaxEventBytes)
	}
	fingerprint, body, err := goavro.FingerprintFromSOE(data)
	if err != nil {
		return Event{}, fmt.Errorf("%w: it is not an Avro single object", ErrNotEvent)
	}
	native, rest, err := codec.NativeFromBinary(body)
	if err != nil {
		return Event{}, fmt.Errorf("%w: %.200s", ErrNotEvent, err.Error())
	}
	r := native.(record)
	written := r["version"].(int32)
	ours := written == version && fingerprint == codec.Rabin && len(rest) == 0
	later := written > version && fingerprint != codec.Rabin
	if !ours && !later {
		return Event{}, fmt.Errorf("%w: it does not fit version %d of the schema", ErrNotEvent, written)
	}
	return eventFrom(r), nil
}

// The codec has checked every type, so the assertions below cannot fail.

func eventFrom(r record) Event {
	return Event{
		Seq: r["seq"].(int64), ID: text(r, "id"), Site: text(r, "site"), PrevHash: Hash(r["prev_hash"].([]byte)),
		Kind: Kind(text(r, "kind")), Basis: Basis(text(r, "basis")),
		Reason: text(r, "reason"), Operator: text(r, "operator"),
		EventTime: instant(r, "event_ts"), RecordedTime: instant(r, "recorded_ts"),
		Reverses: branch[int64](r, "reverses"), Group: text(r, "group"),
		// In JSON, an event that moves nothing has [] for postings, not null.
		Postings: append([]Posting{}, list(r, "postings", postingFrom)...),
		Reading:  nested(r, "reading", readingFrom),
		Subject:  nested(r, "subject", subjectFrom),
		Closing:  nested(r, "closing", closingFrom),
		Evidence: evidenceFrom(r["evidence"].(record)),
	}
}

func postingFrom(r record) Posting {
	return Posting{
		Account: Account(text(r, "account")), Volume: volume(r, "ml_20c"),
		VesselID: text(r, "vessel_id"), Vessel: text(r, "vessel"), LotID: text(r, "lot_id"), Lot: text(r, "lot"),
	}
}

func readingFrom(r record) Reading {
	return Reading{
		VesselID: text(r, "vessel_id"), Vessel: text(r, "vessel"), Instrument: Instrument(text(r, "instrument")),
		Measured: volume(r, "measured_ml"), Volume: volume(r, "ml_20c"),
		Book: volume(r, "book_ml_20c"), Tolerance: volume(r, "tolerance_ml"),
	}
}

func subjectFrom(r record) Subject {
	return Subject{
		Type: SubjectType(text(r, "type")), ID: text(r, "id"), Name: text(r, "name"), Removed: r["removed"].(bool),
		Class: text(r, "class"), Capacity: (*Volume)(branch[int64](r, "capacity_ml")),
		Alcohol: branch[float64](r, "alcohol"), Attributes: list(r, "attributes", factFrom),
	}
}

func closingFrom(r record) Closing {
	return Closing{Period: text(r, "period"), From: instant(r, "from_ts"), Until: instant(r, "until_ts")}
}

func evidenceFrom(r record) Evidence {
	evidence := Evidence{
		Origin: Origin(text(r, "origin")), Epoch: r["epoch"].(int64), Position: text(r, "position"),
		StatedTime: text(r, "stated_time"), Rule: text(r, "rule"),
		Correction: Correction(text(r, "correction")), Temperature: branch[float64](r, "temperature_c"),
		Rows: list(r, "rows", rowFrom), RowsOmitted: r["rows_omitted"].(int64),
		Request: text(r, "request"), Proposer: text(r, "proposer"), Approver: text(r, "approver"),
		Rationale: text(r, "rationale"), Facts: list(r, "facts", factFrom),
	}
	if committed := branch[int64](r, "commit_ts"); committed != nil {
		evidence.CommitTime = time.UnixMicro(*committed).UTC()
	}
	return evidence
}

func rowFrom(r record) Row {
	return Row{
		Role: Role(text(r, "role")), Table: text(r, "table"), Key: text(r, "key"), VesselID: text(r, "vessel_id"),
		Before: text(r, "before"), After: text(r, "after"), Unit: text(r, "unit"),
		Temperature: branch[float64](r, "temperature_c"), Columns: list(r, "columns", columnFrom),
	}
}

func columnFrom(r record) Column {
	return Column{Name: text(r, "name"), Before: text(r, "before"), After: text(r, "after")}
}

func factFrom(r record) Fact { return Fact{Name: text(r, "name"), Value: text(r, "value")} }

func text(r record, field string) string { return r[field].(string) }

func volume(r record, field string) Volume { return Volume(r[field].(int64)) }

func instant(r record, field string) time.Time { return time.UnixMicro(r[field].(int64)).UTC() }

// branch reads a union of null and T.
func branch[T any](r record, field string) *T {
	union, _ := r[field].(record)
	for _, value := range union {
		return new(value.(T))
	}
	return nil
}

func nested[T any](r record, field string, from func(record) T) *T {
	if inner := branch[record](r, field); inner != nil {
		return new(from(*inner))
	}
	return nil
}

func list[T any](r record, field string, from func(record) T) []T {
	var items []T
	for _, item := range r[field].([]any) {
		items = append(items, from(item.(record)))
	}
	return items
}
