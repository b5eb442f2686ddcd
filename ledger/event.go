package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"
)

// Event is one entry of a ledger. The Avro schema documents each field. Its
// JSON form is what `cellar events --json` prints.
type Event struct {
	Seq          int64     `json:"seq" avro:"seq"`
	ID           string    `json:"id" avro:"id"`
	Site         string    `json:"site" avro:"site"`
	Kind         Kind      `json:"kind" avro:"kind"`
	Basis        Basis     `json:"basis" avro:"basis"`
	Reason       string    `json:"reason" avro:"reason"`
	Operator     string    `json:"operator" avro:"operator"`
	EventTime    time.Time `json:"event_ts" avro:"event_ts"`
	RecordedTime time.Time `json:"recorded_ts" avro:"recorded_ts"`
	// Reverses is the seq that a reversal undoes, and nil in any other event.
	Reverses *int64 `json:"reverses" avro:"reverses"`
	// Group is shared by the parts of a movement that [Split] divided.
	Group    string    `json:"group,omitempty" avro:"group"`
	Postings []Posting `json:"postings" avro:"postings"`
	Reading  *Reading  `json:"reading,omitempty" avro:"reading"`
	Subject  *Subject  `json:"subject,omitempty" avro:"subject"`
	Closing  *Closing  `json:"closing,omitempty" avro:"closing"`
	Evidence Evidence  `json:"evidence" avro:"evidence"`
	PrevHash Hash      `json:"prev_hash" avro:"prev_hash"`
}

// Posting moves a volume into an account, or out of it if it is negative. Names
// are those of the time; the ids are for life.
type Posting struct {
	Account  Account `json:"account" avro:"account"`
	VesselID string  `json:"vessel_id,omitempty" avro:"vessel_id"`
	Vessel   string  `json:"vessel,omitempty" avro:"vessel"`
	LotID    string  `json:"lot_id,omitempty" avro:"lot_id"`
	Lot      string  `json:"lot,omitempty" avro:"lot"`
	Volume   Volume  `json:"litres_20c" avro:"ml_20c"`
}

// Reading is a measurement, with what the book had for the same thing.
type Reading struct {
	VesselID   string     `json:"vessel_id" avro:"vessel_id"`
	Vessel     string     `json:"vessel" avro:"vessel"`
	Instrument Instrument `json:"instrument" avro:"instrument"`
	// Measured is as read, at the wine's own temperature.
	Measured Volume `json:"measured_litres" avro:"measured_ml"`
	Volume   Volume `json:"litres_20c" avro:"ml_20c"`
	Book     Volume `json:"book_litres_20c" avro:"book_ml_20c"`
	// Tolerance is the largest gap that gives no adjust.
	Tolerance Volume `json:"tolerance_litres" avro:"tolerance_ml"`
}

// Subject is all that is known of a vessel or lot. It replaces what earlier
// events said of it.
type Subject struct {
	Type SubjectType `json:"type" avro:"type"`
	ID   string      `json:"id" avro:"id"`
	Name string      `json:"name" avro:"name"`
	// Removed says that the source no longer lists it.
	Removed  bool    `json:"removed,omitempty" avro:"removed"`
	Class    string  `json:"class,omitempty" avro:"class"`
	Capacity *Volume `json:"capacity_litres,omitempty" avro:"capacity_ml"`
	// Alcohol is in per cent by volume.
	Alcohol    *float64 `json:"alcohol,omitempty" avro:"alcohol"`
	Attributes []Fact   `json:"attributes,omitempty" avro:"attributes"`
}

// Fact is a named piece of text.
type Fact struct {
	Name  string `json:"name" avro:"name"`
	Value string `json:"value" avro:"value"`
}

// PeriodOpening is the period of the close that signs the opening balances.
const PeriodOpening = "opening"

// Closing is what a person signed: the ledger up to the event before.
type Closing struct {
	// Period is "opening", or a period such as "2026-03".
	Period string    `json:"period" avro:"period"`
	From   time.Time `json:"from_ts" avro:"from_ts"`
	// Until is the first moment after the period.
	Until time.Time `json:"until_ts" avro:"until_ts"`
}

// NewID returns the id of the event that comes ordinal-th after a source
// position, or for a request's key with epoch 0. It depends on nothing else, so
// a replay gives the same one.
func NewID(site string, epoch int64, position string, ordinal int64) string {
	text := append(make([]byte, 0, 128), site...)
	text = strconv.AppendInt(append(text, 0), epoch, 10)
	text = append(append(text, 0), position...)
	text = strconv.AppendInt(append(text, 0), ordinal, 10)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// Reversal returns the event that undoes e. Its id, reason, operator and
// evidence are for the caller to give.
func (e *Event) Reversal() Event {
	postings := make([]Posting, len(e.Postings))
	for i, posting := range e.Postings {
		posting.Volume = -posting.Volume
		postings[i] = posting
	}
	return Event{
		Site: e.Site, Kind: KindReversal, Basis: Stated,
		EventTime: e.EventTime, Reverses: new(e.Seq), Postings: postings,
	}
}
