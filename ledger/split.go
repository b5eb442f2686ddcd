package ledger

import "slices"

// The limits of one event. With them it fits a default Kafka broker's messages.
const (
	MaxPostings   = 500
	MaxEventBytes = 900 << 10
)

// Of an event's bytes, postings and evidence rows may each take this many.
const partBytes = 400 << 10

// Fit brings e within the limits of one event, by leaving out evidence rows. It reports
// false, and changes nothing, if e has too many postings for that.
func Fit(e *Event) bool {
	if len(e.Postings) > MaxPostings || postingBytes(e.Postings...) > partBytes {
		return false
	}
	e.Evidence.Rows, e.Evidence.RowsOmitted = fitRows(e.Evidence.Rows, e.Evidence.RowsOmitted)
	return true
}

// Split returns e within the limits of one event or, if it has too many
// postings, as several balanced events whose Group is e's id. The parts' own ids
// are for the caller to give. Evidence rows go with the vessels that they are
// about, as far as there is room.
func Split(e Event) []Event {
	if Fit(&e) {
		return []Event{e}
	}
	rowsOf := map[string][]Row{}
	for _, row := range e.Evidence.Rows {
		rowsOf[row.VesselID] = append(rowsOf[row.VesselID], row)
	}
	var parts []Event
	for _, postings := range balancedParts(e.Postings) {
		part := e
		part.Group, part.Postings = e.ID, postings
		rows, cited := append([]Row(nil), rowsOf[""]...), map[string]bool{"": true}
		for _, posting := range postings {
			if !cited[posting.VesselID] {
				cited[posting.VesselID] = true
				rows = append(rows, rowsOf[posting.VesselID]...)
			}
		}
		part.Evidence.Rows, part.Evidence.RowsOmitted = fitRows(rows, e.Evidence.RowsOmitted)
		parts = append(parts, part)
	}
	return parts
}

// balancedParts pours what leaves into what arrives, in order, and starts a new
// part whenever one is full. A posting that straddles two parts is divided.
func balancedParts(postings []Posting) [][]Posting {
	var out, in []Posting
	for _, posting := range postings {
		if posting.Volume < 0 {
			out = append(out, posting)
		} else if posting.Volume > 0 {
			in = append(in, posting)
		}
	}
	var parts [][]Posting
	for len(out) > 0 && len(in) > 0 {
		var part []Posting
		size, outAt, inAt := 0, -1, -1
		for len(out) > 0 && len(in) > 0 && len(part) <= MaxPostings-2 && size <= partBytes {
			poured := min(-out[0].Volume, in[0].Volume)
			pour := func(queue *[]Posting, at *int, volume Volume) {
				next := &(*queue)[0]
				if *at < 0 {
					*at, part, size = len(part), append(part, *next), size+postingBytes(*next)
					part[*at].Volume = 0
				}
				part[*at].Volume += volume
				next.Volume -= volume
				if next.Volume == 0 {
					*queue, *at = (*queue)[1:], -1
				}
			}
			pour(&out, &outAt, -poured)
			pour(&in, &inAt, poured)
		}
		parts = append(parts, part)
	}
	if rest := slices.Concat(out, in); len(rest) > 0 {
		parts = append(parts, rest) // It did not balance: let the contract say so.
	}
	return parts
}

func fitRows(rows []Row, omitted int64) ([]Row, int64) {
	size := 0
	for i, row := range rows {
		size += textBytes(row.Table, row.Key, row.VesselID, row.Before, row.After, row.Unit) + 32
		for _, column := range row.Columns {
			size += textBytes(column.Name, column.Before, column.After)
		}
		if size > partBytes {
			return rows[:i], omitted + int64(len(rows)-i)
		}
	}
	return rows, omitted
}

func postingBytes(postings ...Posting) int {
	size := 0
	for _, p := range postings {
		size += textBytes(string(p.Account), p.VesselID, p.Vessel, p.LotID, p.Lot) + 10
	}
	return size
}

// textBytes is at least what the texts take once they are cut and encoded.
func textBytes(texts ...string) int {
	size := 0
	for _, text := range texts {
		size += min(len(text), MaxTextBytes) + 2
	}
	return size
}
