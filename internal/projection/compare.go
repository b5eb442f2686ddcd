package projection

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/sink"
)

// ErrDiffers marks a part of an index that the events do not bear out.
var ErrDiffers = errors.New("does not agree with the events")

// OpenForWorksheets is like [Open] without a path, so that all it holds is what this process
// has read from the chain. It builds quicker, and fails to answer, where it would need the
// postings of one vessel or lot.
func OpenForWorksheets(log sink.Log) (*Store, error) {
	s, err := Open("", log)
	if err != nil {
		return nil, err
	}
	s.lean = true
	if err := s.file.Script("DROP TABLE postings; DROP TABLE outside; DROP TABLE citations"); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Compare builds a temporary projection from the log, and fails with [ErrDiffers] unless the file
// has just the same tables and rows. The new projection is the caller's to use and close.
func (s *Store) Compare(ctx context.Context) (*Store, error) {
	found, err := s.summarize(true)
	if err != nil {
		return nil, err
	}
	fresh, err := Open("", s.log)
	if err != nil {
		return nil, err
	}
	if err := fresh.mustMatch(ctx, found); err != nil {
		fresh.Close()
		return nil, err
	}
	return fresh, nil
}

func (s *Store) mustMatch(ctx context.Context, found summary) error {
	if err := s.follow(ctx, found.at.head); err != nil {
		return s.explain(err)
	}
	want, err := s.summarize(false)
	if err != nil {
		return err
	}
	if _, packed := found.digests["roster"]; !packed {
		delete(want.digests, "roster") // It is packed again when a catch-up ends.
	}
	for _, part := range slices.Sorted(maps.Keys(want.digests)) {
		if found.digests[part] != want.digests[part] {
			return fmt.Errorf("the projection's %q %w", part, ErrDiffers)
		}
	}
	return nil
}

// summary is a file as of one moment, with a digest of each part.
type summary struct {
	at      position
	digests map[string]uint64
}

// summarize does not mend a damaged file as a question would, so that the damage is told.
// Only a shared file is searched for it.
func (s *Store) summarize(shared bool) (summary, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, sum := s.file, summary{digests: map[string]uint64{}}
	err := f.steady(func() (err error) {
		if sum.at, err = f.position(); err != nil {
			return err
		}
		if shared {
			if err := f.CheckIntegrity(); err != nil {
				return err
			}
		}
		scan := func(rows *sql.Rows, name *string) error { return rows.Scan(name) }
		tables, err := collect(f, scan, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'position'")
		if err != nil {
			return err
		}
		// A copy of the ledger has the same events at other offsets.
		queries := map[string]string{"position": "SELECT seq, hash, recorded_us, site FROM position"}
		for _, table := range tables {
			queries[table] = fmt.Sprintf("SELECT * FROM %q", table)
		}
		sum.digests, err = f.Digests(queries)
		return err
	})
	if damaged(err) {
		return sum, fmt.Errorf("the projection %w: %w", ErrDiffers, err)
	}
	if sum.digests["roster"] == 0 {
		delete(sum.digests, "roster")
	}
	return sum, s.explain(err)
}
