package projection

import (
	"bytes"
	"cmp"
	"database/sql"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Listed is a vessel with its place, from 0, when all are listed as people do,
// with T2 before T12.
type Listed struct {
	Vessel
	Place int
	// described is the seq of its last description.
	described int64
}

// Roster returns every vessel, in the order of their ids. Each has its current
// name, and the class that it had been given by event upTo.
func (s *Store) Roster(upTo int64) ([]Listed, error) {
	roster, err := s.roster()
	later, ids := map[string]*Listed{}, []string(nil)
	for i := range roster {
		if v := &roster[i]; v.described > upTo {
			v.Class, later[v.ID], ids = "", v, append(ids, v.ID)
		}
	}
	if err != nil || len(ids) == 0 {
		return roster, err
	}
	earlier, err := s.Described(ledger.SubjectVessel, ids, upTo)
	for _, subject := range earlier {
		later[subject.ID].Class = subject.Class
	}
	return roster, err
}

// roster unpacks without holding the file, so that other questions can go on meanwhile.
func (s *Store) roster() ([]Listed, error) {
	scan := func(rows *sql.Rows, packed *[]byte) error { return rows.Scan(packed) }
	stored, err := ask(s, func(f *file) ([][]byte, error) { return collect(f, scan, "SELECT vessels FROM roster") })
	if err != nil {
		return nil, err
	}
	if len(stored) > 0 {
		if roster, err := unpackRoster(stored[0]); err == nil {
			return roster, nil
		}
	}
	return ask(s, (*file).listVessels)
}

// VesselsInOrder returns the vessels of the [Store.Roster] by their places.
func (s *Store) VesselsInOrder(upTo int64) ([]Vessel, error) {
	roster, err := s.Roster(upTo)
	vessels := make([]Vessel, len(roster))
	for _, v := range roster {
		vessels[v.Place] = v.Vessel
	}
	return vessels, err
}

func (f *file) listVessels() ([]Listed, error) {
	type ranked struct {
		Listed
		rank []byte
	}
	scan := func(rows *sql.Rows, v *ranked) error {
		return rows.Scan(&v.ID, &v.Name, &v.Class, &v.Removed, &v.described, &v.rank)
	}
	all, err := collect(f, scan, "SELECT id, name, class, removed, described, rank FROM subjects WHERE type = 'vessel' ORDER BY id")
	roster, byName := make([]Listed, len(all)), make([]int, len(all))
	for i, v := range all {
		roster[i], byName[i] = v.Listed, i
	}
	slices.SortFunc(byName, func(i, j int) int { return cmp.Or(bytes.Compare(all[i].rank, all[j].rank), i-j) })
	for place, i := range byName {
		roster[i].Place = place
	}
	return roster, err
}

// saveRoster packs the vessels, unless none has changed since the last time.
func (f *file) saveRoster() error {
	if stored, err := collect(f, scanNumber, "SELECT rowid FROM roster"); err != nil || len(stored) > 0 {
		return err
	}
	roster, err := f.listVessels()
	if err != nil {
		return err
	}
	packed := packer{}.number(int64(len(roster)))
	for _, v := range roster {
		var removed int64
		if v.Removed {
			removed = 1
		}
		packed = packed.text(v.ID).text(v.Name).text(v.Class).number(removed).number(int64(v.Place)).number(v.described)
	}
	return f.Exec("INSERT INTO roster VALUES (?)", []byte(packed))
}

func unpackRoster(packed []byte) ([]Listed, error) {
	u := newUnpacker(packed)
	count := u.number()
	if count < 0 || count > int64(len(packed)) {
		return nil, errUnpack
	}
	roster := make([]Listed, count)
	taken := make([]bool, count)
	for i := range roster {
		v := Listed{Vessel{u.text(), u.text(), u.text(), u.number() != 0}, int(u.number()), u.number()}
		if v.Place < 0 || v.Place >= len(taken) || taken[v.Place] {
			return nil, errUnpack
		}
		roster[i], taken[v.Place] = v, true
	}
	return roster, u.err
}
