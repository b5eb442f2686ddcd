package ledger

import (
	"bytes"
	"sync"

	"github.com/linkedin/goavro/v2"
)

// encoder turns events into goavro's maps. Making those anew for each event
// would cost more than encoding them, so it keeps them, by type, and refills them.
type encoder struct {
	event, evidence         record
	postings, rows, columns recordPool
	buffer                  []byte
}

var encoders = sync.Pool{New: func() any { return &encoder{event: record{}, evidence: record{}} }}

type recordPool struct {
	records []any
	used    int
}

// take returns n records. Every field of each must be set again.
func (p *recordPool) take(n int) []any {
	for len(p.records) < p.used+n {
		p.records = append(p.records, record{})
	}
	p.used += n
	return p.records[p.used-n : p.used]
}

// encode returns an event's single-object encoding, with its text cut.
func encode(e *Event) ([]byte, error) {
	enc := encoders.Get().(*encoder)
	defer encoders.Put(enc)
	enc.postings.used, enc.rows.used, enc.columns.used = 0, 0, 0

	r := enc.event
	r["version"], r["site"], r["seq"], r["id"], r["prev_hash"] = version, Cut(e.Site), e.Seq, e.ID, e.PrevHash[:]
	r["kind"], r["basis"], r["reason"], r["operator"] = string(e.Kind), string(e.Basis), Cut(e.Reason), Cut(e.Operator)
	r["event_ts"], r["recorded_ts"] = e.EventTime.UnixMicro(), e.RecordedTime.UnixMicro()
	r["reverses"], r["group"] = optional("long", e.Reverses), e.Group
	r["postings"] = enc.fillPostings(e.Postings)
	r["reading"], r["subject"], r["closing"] = readingRecord(e.Reading), subjectRecord(e.Subject), closingRecord(e.Closing)
	r["evidence"] = enc.fillEvidence(&e.Evidence)

	var err error
	enc.buffer, err = codec.SingleFromNative(enc.buffer[:0], r)
	return bytes.Clone(enc.buffer), err
}

func (enc *encoder) fillPostings(postings []Posting) []any {
	records := enc.postings.take(len(postings))
	for i, p := range postings {
		r := records[i].(record)
		r["account"], r["ml_20c"] = string(p.Account), int64(p.Volume)
		r["vessel_id"], r["vessel"], r["lot_id"], r["lot"] = Cut(p.VesselID), Cut(p.Vessel), Cut(p.LotID), Cut(p.Lot)
	}
	return records
}

func (enc *encoder) fillEvidence(e *Evidence) record {
	r := enc.evidence
	r["origin"], r["epoch"], r["position"], r["commit_ts"] = string(e.Origin), e.Epoch, Cut(e.Position), nil
	if !e.CommitTime.IsZero() {
		r["commit_ts"] = goavro.Union("long", e.CommitTime.UnixMicro())
	}
	r["stated_time"], r["rule"] = Cut(e.StatedTime), Cut(e.Rule)
	r["correction"], r["temperature_c"] = string(e.Correction), optional("double", e.Temperature)
	r["rows"], r["rows_omitted"] = enc.fillRows(e.Rows), e.RowsOmitted
	r["request"], r["proposer"], r["approver"] = Cut(e.Request), Cut(e.Proposer), Cut(e.Approver)
	r["rationale"], r["facts"] = Cut(e.Rationale), factRecords(e.Facts)
	return r
}

func (enc *encoder) fillRows(rows []Row) []any {
	records := enc.rows.take(len(rows))
	for i, row := range rows {
		r := records[i].(record)
		r["role"], r["table"], r["key"], r["vessel_id"] = string(row.Role), Cut(row.Table), Cut(row.Key), Cut(row.VesselID)
		r["before"], r["after"], r["unit"] = Cut(row.Before), Cut(row.After), Cut(row.Unit)
		r["temperature_c"] = optional("double", row.Temperature)
		columns := enc.columns.take(len(row.Columns))
		for j, column := range row.Columns {
			c := columns[j].(record)
			c["name"], c["before"], c["after"] = Cut(column.Name), Cut(column.Before), Cut(column.After)
		}
		r["columns"] = columns
	}
	return records
}

func readingRecord(r *Reading) any {
	if r == nil {
		return nil
	}
	return goavro.Union("cellarledger.Reading", record{
		"vessel_id": Cut(r.VesselID), "vessel": Cut(r.Vessel), "instrument": string(r.Instrument),
		"measured_ml": int64(r.Measured), "ml_20c": int64(r.Volume),
		"book_ml_20c": int64(r.Book), "tolerance_ml": int64(r.Tolerance),
	})
}

func subjectRecord(s *Subject) any {
	if s == nil {
		return nil
	}
	return goavro.Union("cellarledger.Subject", record{
		"type": string(s.Type), "id": Cut(s.ID), "name": Cut(s.Name), "removed": s.Removed, "class": Cut(s.Class),
		"capacity_ml": optional("long", (*int64)(s.Capacity)), "alcohol": optional("double", s.Alcohol),
		"attributes": factRecords(s.Attributes),
	})
}

func closingRecord(c *Closing) any {
	if c == nil {
		return nil
	}
	return goavro.Union("cellarledger.Closing", record{
		"period": Cut(c.Period), "from_ts": c.From.UnixMicro(), "until_ts": c.Until.UnixMicro(),
	})
}

func factRecords(facts []Fact) []any {
	var records []any
	for _, fact := range facts {
		records = append(records, record{"name": Cut(fact.Name), "value": Cut(fact.Value)})
	}
	return records
}

func optional[T int64 | float64](avroType string, value *T) any {
	if value == nil {
		return nil
	}
	return goavro.Union(avroType, *value)
}
