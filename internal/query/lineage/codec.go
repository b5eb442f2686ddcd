package lineage

import (
	"encoding/binary"
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
)

// encode gives what is owed and then each part, all in varints. Lots' ids mostly
// begin alike, so each gives the length that it shares with the one before, the
// length of its rest and that rest, and then its volume.
func (c contents) encode() []byte {
	data, previous := binary.AppendUvarint(make([]byte, 0, 16+8*len(c.wine)), uint64(c.owed)), ""
	for _, p := range c.wine {
		shared := 0
		for shared < min(len(previous), len(p.lot)) && previous[shared] == p.lot[shared] {
			shared++
		}
		data = binary.AppendUvarint(data, uint64(shared))
		data = append(binary.AppendUvarint(data, uint64(len(p.lot)-shared)), p.lot[shared:]...)
		data, previous = binary.AppendUvarint(data, uint64(p.volume)), p.lot
	}
	return data
}

func decode(data []byte) (contents, error) {
	intact := true
	number := func(most uint64) uint64 {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > most {
			intact = false
			return 0
		}
		data = data[size:]
		return n
	}
	const mostVolume = 1 << 62
	c, lot := contents{make(parcel, 0, len(data)/5), ledger.Volume(number(mostVolume))}, ""
	// The ids are slices of one string, which saves an allocation each.
	var ids strings.Builder
	ids.Grow(2 * len(data))
	for intact && len(data) > 0 {
		shared, rest := number(uint64(len(lot))), number(uint64(ledger.MaxTextBytes+len(unconfirmedMark)))
		if rest > uint64(len(data)) {
			return contents{}, errDamaged
		}
		start := ids.Len()
		ids.WriteString(lot[:shared])
		ids.Write(data[:rest])
		lot, data = ids.String()[start:], data[rest:]
		c.wine = append(c.wine, part{lot, ledger.Volume(number(mostVolume))})
	}
	if !intact {
		return contents{}, errDamaged
	}
	return c, nil
}
