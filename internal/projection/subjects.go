package projection

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// ErrNoSubject says that the ledger has never named a vessel or lot with some id.
var ErrNoSubject = errors.New("there is no such vessel or lot")

// Description is what one describe said of a vessel or lot.
type Description struct {
	ledger.Subject
	Seq       int64
	EventTime time.Time
}

// Descriptions returns every describe up to an event, or all for 0, in the ledger's order.
func (s *Store) Descriptions(upToSeq int64) ([]Description, error) {
	return ask(s, func(f *file) ([]Description, error) {
		return collect(f, scanDescription, `SELECT type, id, name, class, removed, capacity_ml, alcohol, attributes, seq, event_us
			FROM descriptions WHERE seq <= ? ORDER BY seq`, s.upTo(upToSeq))
	})
}

// Subjects returns all vessels or all lots as last described, in the order of
// their ids. One that only postings name has just its id and name.
func (s *Store) Subjects(of ledger.SubjectType) ([]ledger.Subject, error) {
	return s.subjects("s.type = ? ORDER BY s.id", string(of))
}

// VesselsUnder returns those of the [Store.Subjects] whose ids have a beginning.
func (s *Store) VesselsUnder(beginning string) ([]ledger.Subject, error) {
	return s.subjects("s.type = 'vessel' AND s.id >= ? AND s.id < ? ORDER BY s.id", beginning, beginning+"\xff")
}

// Subject returns one of the [Store.Subjects], or [ErrNoSubject].
func (s *Store) Subject(of ledger.SubjectType, id string) (ledger.Subject, error) {
	// Without the plus, SQLite plans the query anew for each call, to see whether a partial index fits the type.
	found, err := s.subjects("s.type = +? AND s.id = ?", string(of), id)
	if err != nil {
		return ledger.Subject{}, err
	}
	if len(found) == 0 {
		return ledger.Subject{}, ErrNoSubject
	}
	return found[0], nil
}

// Described returns what had last been said of these vessels or lots by event
// upTo. It leaves out those of which nothing had.
func (s *Store) Described(of ledger.SubjectType, ids []string, upTo int64) ([]ledger.Subject, error) {
	scan := func(rows *sql.Rows, subject *ledger.Subject) error { return scanSubject(rows, subject) }
	return ask(s, func(f *file) ([]ledger.Subject, error) {
		return collect(f, scan, `SELECT d.type, d.id, name, class, removed, capacity_ml, alcohol, attributes FROM json_each(?1) CROSS JOIN descriptions d
			ON d.seq = (SELECT max(seq) FROM descriptions l WHERE l.type = ?2 AND l.id = value AND l.seq <= ?3)`, jsonList(ids), string(of), upTo)
	})
}

// LotAttributes returns the names of all attributes that a lot has ever had, in order.
func (s *Store) LotAttributes() ([]string, error) {
	scan := func(rows *sql.Rows, name *string) error { return rows.Scan(name) }
	return ask(s, func(f *file) ([]string, error) {
		return collect(f, scan, "SELECT DISTINCT value ->> 'name' FROM descriptions d, json_each(attributes) WHERE d.type = 'lot' ORDER BY 1")
	})
}

// LotFacts returns each attribute and value that a lot has ever had, in order.
func (s *Store) LotFacts() ([]ledger.Fact, error) {
	scan := func(rows *sql.Rows, fact *ledger.Fact) error { return rows.Scan(&fact.Name, &fact.Value) }
	return ask(s, func(f *file) ([]ledger.Fact, error) {
		return collect(f, scan, `SELECT DISTINCT value ->> 'name', trim(value ->> 'value') FROM descriptions d, json_each(attributes)
			WHERE d.type = 'lot' AND trim(value ->> 'value') <> '' ORDER BY 1, 2`)
	})
}

// DescribedSince returns the ids of the vessels or lots that have been described after an event.
func (s *Store) DescribedSince(of ledger.SubjectType, seq int64) ([]string, error) {
	scan := func(rows *sql.Rows, id *string) error { return rows.Scan(id) }
	return ask(s, func(f *file) ([]string, error) {
		return collect(f, scan, "SELECT DISTINCT id FROM descriptions NOT INDEXED WHERE seq > ? AND type = ?", seq, string(of))
	})
}

// Classes returns all that a vessel has ever had, in order.
func (s *Store) Classes() ([]string, error) {
	scan := func(rows *sql.Rows, name *string) error { return rows.Scan(name) }
	return ask(s, func(f *file) ([]string, error) {
		return collect(f, scan, "SELECT DISTINCT class FROM descriptions WHERE type = 'vessel' AND class <> '' ORDER BY 1")
	})
}

func (s *Store) subjects(where string, args ...any) ([]ledger.Subject, error) {
	scan := func(rows *sql.Rows, subject *ledger.Subject) error { return scanSubject(rows, subject) }
	return ask(s, func(f *file) ([]ledger.Subject, error) {
		return collect(f, scan, `SELECT s.type, s.id, s.name, s.class, s.removed, capacity_ml, alcohol, attributes
			FROM subjects s LEFT JOIN descriptions ON seq = described WHERE `+where, args...)
	})
}

func scanSubject(rows *sql.Rows, s *ledger.Subject, more ...any) error {
	var attributes []byte
	err := rows.Scan(append([]any{&s.Type, &s.ID, &s.Name, &s.Class, &s.Removed, &s.Capacity, &s.Alcohol, &attributes}, more...)...)
	if err != nil || attributes == nil {
		return err
	}
	return json.Unmarshal(attributes, &s.Attributes)
}

// attributesJSON is NULL for none.
func attributesJSON(attributes []ledger.Fact) sql.NullString {
	text, _ := json.Marshal(attributes) // Plain text always encodes.
	return sql.NullString{String: string(text), Valid: len(attributes) > 0}
}
