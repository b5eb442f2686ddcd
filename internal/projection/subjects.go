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
	scan := func(rows *sql.Rows, d *Description) error {
		var at int64
		err := scanSubject(rows, &d.Subject, &d.Seq, &at)
		d.EventTime = time.UnixMicro(at).UTC()
		return err
	}
	return ask(s, func(f *file) ([]Description, error) {
		return collect(f, scan, `SELECT type, id, name, class, removed, capacity_ml, alcohol, attributes, seq, event_us
			FROM descriptions WHERE seq <= ? ORDER BY seq`, s.upTo(upToSeq))
	})
}

// Subjects returns all vessels or all lots as last described, in the order of
// their ids. One that only postings name has just its id and name.
func (s *Store) Subjects(of ledger.SubjectType) ([]ledger.Subject, error) {
	return s.subjects("s.type = ? ORDER BY s.id", string(of))
}

// Subject returns one of the [Store.Subjects], or [ErrNoSubject].
func (s *Store) Subject(of ledger.SubjectType, id string) (ledger.Subject, error) {
	found, err := s.subjects("s.type = ? AND s.id = ?", string(of), id)
	if err != nil {
		return ledger.Subject{}, err
	}
	if len(found) == 0 {
		return ledger.Subject{}, ErrNoSubject
	}
	return found[0], nil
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
