package mapping

import (
	"cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

// VolumeSource is a compiled [VolumeTable].
type VolumeSource struct {
	where, volume *field
	vessel, lot   link
	measure       measure
	thermometer   thermometer
	remarks       remarkFields
	// log is set in place of those, if the stock is one side of a log's row.
	log     *Table
	arrives bool
}

// Wine is a stock as its row spells it.
type Wine struct {
	Vessel, Lot Target
	Amount      Figure
}

// Read returns the wine that a row stores. That is zero if the row does not count.
func (source *VolumeSource) Read(s *Scope) (Wine, error) {
	if s.Row == nil {
		return Wine{}, nil
	}
	if source.log != nil {
		left, arrived, err := source.log.summand(s, 0)
		if source.arrives {
			return arrived, err
		}
		return left, err
	}
	if admitted, err := source.where.admits(s); !admitted || err != nil {
		return Wine{}, err
	}
	amount, err := source.measure.read(s, source.volume)
	vessel, vesselErr := source.vessel.read(s)
	lot, lotErr := source.lot.read(s)
	return Wine{vessel, lot, amount}, cmp.Or(err, vesselErr, lotErr)
}

// Stock is the wine that one row stores. The zero stock is a row that does not count.
type Stock struct {
	Vessel string `json:"vessel,omitempty"`
	Lot    string `json:"lot,omitempty"`
	Figure
	// Unbookable says that the row cannot be read, so this is its last good stock.
	Unbookable bool `json:"unbookable,omitempty"`
	// Kept is the wine of the vessel's rows that went while this one could not be read.
	Kept *[]KeptWine `json:"kept,omitempty"`

	said *Said // nil for none
}

// KeptWine returns the wine that the row keeps for others.
func (s Stock) KeptWine() []KeptWine {
	if s.Kept == nil {
		return nil
	}
	return *s.Kept
}

// KeptWine is an amount of one lot that a row keeps for another.
type KeptWine struct {
	Lot    string        `json:"lot,omitempty"`
	Volume ledger.Volume `json:"ml"`
}

// Remember keeps a row's remarks with its stock, to tell later which of them are new.
func (source *VolumeSource) Remember(in *Stock, s *Scope) {
	in.said = nil
	if said := source.remarks.read(s); said != (Said{}) {
		in.said = new(said)
	}
}

// Said returns the remarks that were remembered with the stock.
func (s Stock) Said() Said {
	if s.said == nil {
		return Said{}
	}
	return *s.said
}

// Fresh returns those remarks of a touched row that are about its latest change.
func (source *VolumeSource) Fresh(r *Row, was, now Stock) Said {
	before := was.Said()
	if r.Was.Values == "" && !r.Was.Inserted { // It was forgotten, so nothing shows what is new in it.
		before = now.Said()
	}
	return source.remarks.fresh(before, now.Said())
}

// Celsius returns a row's temperature, or nil. A deleted row has that of its last values.
func (source *VolumeSource) Celsius(s *Scope, last Packed) *float64 {
	if s.Row == nil {
		s = s.mirror.Scope(last.Unpack())
	}
	return source.thermometer.read(s)
}
