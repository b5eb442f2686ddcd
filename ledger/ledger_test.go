package ledger

import (
	"time"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func vessel(id string, volume Volume) Posting {
	return Posting{Account: AccountVessel, VesselID: "tanks/" + id, Vessel: "T" + id, Volume: volume}
}

func event(kind Kind, postings ...Posting) Event {
	return Event{
		Site: "hillside", ID: NewID("hillside", 1, "0/1", 0), Kind: kind, Basis: Stated, EventTime: noon,
		Postings: append([]Posting{}, postings...), Evidence: Evidence{Origin: OriginLog, Epoch: 1},
	}
}

func transfer() Event { return event(KindTransfer, vessel("1", -40*Litre), vessel("2", 40*Litre)) }

// everyField returns events that between them set every field of the schema.
func everyField() []Event {
	adjust := event(KindAdjust,
		Posting{Account: AccountVessel, VesselID: "tanks/12", Vessel: "Großer Tank", LotID: "lots/1", Lot: "GRE-25", Volume: -60 * Litre},
		Posting{Account: AccountVariance, Volume: 60 * Litre})
	adjust.Reason, adjust.Operator, adjust.Group, adjust.Basis = "evaporation", "mara", "g", Inferred
	adjust.Evidence = Evidence{
		Origin: OriginLog, Epoch: 2, Position: "0/16B3748", CommitTime: noon.Add(time.Microsecond), StatedTime: "2062-03-04",
		Rule: "angels share", Correction: Corrected, Temperature: new(12.5), RowsOmitted: 3,
		Request: "k", Proposer: "agent", Approver: "jonas", Rationale: "work order 4417", Facts: []Fact{{"file", "count.csv"}},
		Rows: []Row{{
			Role: RoleVolume, Table: "tanks", Key: "12", VesselID: "tanks/12", Before: "49.8", After: "49.2", Unit: "hL",
			Temperature: new(12.5), Columns: []Column{{"hl", "49.8", "49.2"}},
		}},
	}
	reversal := event(KindReversal, adjust.Reversal().Postings...)
	reversal.Reverses = new(int64(1))
	observe, describe, closing := event(KindObserve), event(KindDescribe), event(KindClose)
	observe.Reading = &Reading{VesselID: "tanks/12", Vessel: "T12", Instrument: Dip, Measured: 1, Volume: 2, Book: 3, Tolerance: 4}
	describe.Subject = &Subject{
		Type: SubjectVessel, ID: "tanks/12", Name: "T12", Removed: true, Class: "tank",
		Capacity: new(5500 * Litre), Alcohol: new(13.5), Attributes: []Fact{{"variety", "Grenache"}},
	}
	closing.Closing = &Closing{Period: "2026-03", From: noon, Until: noon.AddDate(0, 1, 0)}
	return []Event{adjust, reversal, observe, describe, closing}
}

// past is a ledger in memory.
type past []Event

func (p past) Event(seq int64) (Event, int64, error) {
	for _, e := range p {
		if e.Reverses != nil && *e.Reverses == seq {
			return p[seq-1], e.Seq, nil
		}
	}
	return p[seq-1], 0, nil
}
