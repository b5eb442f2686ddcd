package projection

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// Vessel is a vessel as the ledger last knew it.
type Vessel struct {
	ID, Name, Class string
	// Removed says that the source no longer lists it.
	Removed bool
}

// Vessels returns every vessel that the ledger has named, in the order of their ids.
func (s *Store) Vessels() ([]Vessel, error) {
	return s.vessels("SELECT id, name, class, removed FROM subjects WHERE type = 'vessel' ORDER BY id")
}

// VesselsCalled returns the vessel with an id, and those whose name is the same
// but for case, Unicode form and spaces at its ends. It does not read the others.
func (s *Store) VesselsCalled(text string) ([]Vessel, error) {
	return s.vessels(`SELECT id, name, class, removed FROM subjects WHERE type = 'vessel' AND id = ?
		UNION SELECT id, name, class, removed FROM subjects INDEXED BY vessels_by_name WHERE type = 'vessel' AND folded = ? ORDER BY id`, text, fold.Name(text))
}

// VesselsWith returns the vessels that have these ids.
func (s *Store) VesselsWith(ids []string) ([]Vessel, error) {
	return s.vessels("SELECT s.id, name, class, removed FROM json_each(?) CROSS JOIN subjects s ON s.type = 'vessel' AND s.id = value", jsonList(ids))
}

func (s *Store) vessels(query string, args ...any) ([]Vessel, error) {
	scan := func(rows *sql.Rows, v *Vessel) error { return rows.Scan(&v.ID, &v.Name, &v.Class, &v.Removed) }
	return ask(s, func(f *file) ([]Vessel, error) { return collect(f, scan, query, args...) })
}

// NameOrder returns a function that gives keys, which sort names as people do.
// It is not safe for concurrent use.
func NameOrder() func(name string) []byte {
	collator := collate.New(language.Und, collate.Numeric)
	var buffer collate.Buffer
	return func(name string) []byte { return collator.KeyFromString(&buffer, name) }
}

// jsonList is for json_each.
func jsonList(texts []string) string {
	list, _ := json.Marshal(append([]string{}, texts...)) // Plain text always encodes.
	return string(list)
}

// SortByName orders vessels or lots as people do, with T2 before T12. Equal names go by their ids.
func SortByName[T any](all []T, named func(T) (id, name string)) {
	rank, keys := NameOrder(), make(map[string][]byte, len(all))
	for _, one := range all {
		id, name := named(one)
		keys[id] = rank(name)
	}
	slices.SortFunc(all, func(a, b T) int {
		idA, _ := named(a)
		idB, _ := named(b)
		return cmp.Or(bytes.Compare(keys[idA], keys[idB]), cmp.Compare(idA, idB))
	})
}
