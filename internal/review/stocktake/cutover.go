package stocktake

import (
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Cutover is the sheet on which a person signs the opening balances.
type Cutover struct {
	Site    string        `json:"site"`
	Vessels []Opened      `json:"vessels"`
	Total   ledger.Volume `json:"opening_litres_20c"`
	// Seq and Hash are the ledger's head: as it was signed, or else as it is.
	Seq  int64       `json:"seq"`
	Hash ledger.Hash `json:"hash"`
	// SignedBy, SignedAt and SignedIn are those of the close, once there is one.
	SignedBy string    `json:"signed_by,omitempty"`
	SignedAt time.Time `json:"signed_ts,omitzero"`
	SignedIn int64     `json:"signed_seq,omitempty"`
}

// Opened is how one vessel came into the ledger.
type Opened struct {
	VesselID string        `json:"vessel_id"`
	Vessel   string        `json:"vessel"`
	Volume   ledger.Volume `json:"opening_litres_20c"`
	Time     time.Time     `json:"event_ts,omitzero"`
	Seq      int64         `json:"seq"`
	// Origin is "file" or "snapshot", or empty if the opening balance was withdrawn.
	// File and Row say where it was counted.
	Origin ledger.Origin `json:"origin"`
	File   string        `json:"file,omitempty"`
	Row    string        `json:"row,omitempty"`
	// Counted is the count, which is not the opening balance if wine moved between the two.
	Counted *ledger.Volume `json:"counted_litres_20c,omitempty"`
	// Snapshot is what the source held when the ledger began, if that came before the file.
	Snapshot *ledger.Volume `json:"snapshot_litres_20c,omitempty"`
	// Book and InApp are today's. InApp is as stored, and nil without a source.
	Book  ledger.Volume  `json:"book_litres_20c"`
	InApp *ledger.Volume `json:"app_litres,omitempty"`
}

// NewCutover makes the sheet. The holdings are the source's, and sourced says whether there is one.
func NewCutover(site string, store *projection.Store, holdings []translate.Holding, sourced bool) (*Cutover, error) {
	c := &Cutover{Site: site, Seq: store.Head().Seq, Hash: store.Head().Hash}
	books, err := store.Books(c.Seq)
	if err != nil {
		return nil, err
	}
	vessels, err := store.VesselsInOrder(c.Seq)
	if err != nil {
		return nil, err
	}
	signed, err := proposal.SignOff(store)
	if err != nil {
		return nil, err
	}
	if signed != nil {
		c.Seq, c.Hash, c.SignedBy, c.SignedAt, c.SignedIn = signed.Seq-1, signed.PrevHash, signed.Operator, signed.EventTime, signed.Seq
	}
	opened, err := openings(store, c.Seq)
	if err != nil {
		return nil, err
	}
	stored := map[string]ledger.Volume{}
	for _, h := range holdings {
		stored[h.VesselID] += h.Stored
	}
	for _, v := range vessels {
		if o := opened[v.ID]; o != nil && (o.Seq != 0 || books[v.ID] != 0) {
			o.VesselID, o.Vessel, o.Book = v.ID, v.Name, books[v.ID]
			if sourced {
				o.InApp = new(stored[v.ID])
			}
			c.Vessels, c.Total = append(c.Vessels, *o), c.Total+o.Volume
		}
	}
	return c, nil
}

// openings reads the events that concern the opening balances, up to a seq.
func openings(store *projection.Store, upTo int64) (map[string]*Opened, error) {
	opened := map[string]*Opened{}
	return opened, store.Since(0, func(e projection.Entry) error {
		purpose, mark := proposal.CountOf(&e.Event)
		if e.Seq > upTo || purpose != proposal.Opening && e.Kind != ledger.KindOpeningBalance {
			return nil
		}
		id, volume := "", ledger.Volume(0)
		if e.Reading != nil {
			id, volume = e.Reading.VesselID, e.Reading.Volume
		}
		for _, p := range e.Postings {
			if p.VesselID != "" {
				id, volume = p.VesselID, volume+p.Volume
			}
		}
		if opened[id] == nil {
			opened[id] = &Opened{}
		}
		o := opened[id]
		switch {
		case mark == "":
			o.Counted, o.File, o.Row = nil, "", ""
		case e.Kind == ledger.KindOpeningBalance || e.Kind == ledger.KindObserve:
			o.Counted, o.File, o.Row = &volume, e.Evidence.Rows[0].Table, e.Evidence.Rows[0].Key
		}
		if e.Kind != ledger.KindOpeningBalance {
			return nil
		}
		if purpose == "" {
			o.Snapshot = &volume
		}
		if e.ReversedBy == 0 {
			o.Volume, o.Time, o.Seq, o.Origin = volume, e.EventTime, e.Seq, ledger.OriginFile
			if mark == "" {
				o.Origin = ledger.OriginSnapshot
			}
		}
		return nil
	})
}

// Closing returns what a signature under the sheet records.
func (c *Cutover) Closing(now time.Time) (ledger.Closing, []ledger.Fact) {
	closing := ledger.Closing{Period: ledger.PeriodOpening, From: now, Until: now}
	for _, v := range c.Vessels {
		if v.Seq != 0 && v.Time.Before(closing.From) {
			closing.From = v.Time
		}
	}
	return closing, []ledger.Fact{{Name: "vessels", Value: strconv.Itoa(len(c.Vessels))}, {Name: "opening litres", Value: c.Total.String()}}
}

// LastCounted returns the moment and the file's hash of the count that was loaded
// last for a purpose, among the events after a time. Both are zero if there is none.
func LastCounted(store *projection.Store, purpose proposal.Purpose, after *time.Time) (at time.Time, sha256 string, err error) {
	var seq int64
	err = store.Each(projection.Query{After: after}, func(e projection.Entry) error {
		if of, _ := proposal.CountOf(&e.Event); of == purpose && e.Seq > seq {
			at, sha256, seq = e.Evidence.CommitTime, proposal.FileOf(&e.Event), e.Seq
		}
		return nil
	})
	return at, sha256, err
}
