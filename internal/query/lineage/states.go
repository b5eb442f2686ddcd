package lineage

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// formatVersion is raised with any change to the tables or to the rules of mixing.
const formatVersion = 3

// A row of states is a body's contents after a movement that posts to it. Rows
// are appended in the order of time and indexed afterwards, which is several
// times faster than keeping each body's rows together.
const (
	emptyTables = `
		DROP TABLE IF EXISTS position; DROP TABLE IF EXISTS states;
		CREATE TABLE position (seq INTEGER NOT NULL, mark TEXT NOT NULL);
		INSERT INTO position VALUES (0, '');
		CREATE TABLE states (
			vessel TEXT NOT NULL, label TEXT NOT NULL, tick INTEGER NOT NULL, seq INTEGER NOT NULL,
			contents BLOB NOT NULL
		);`
	indexStates = "CREATE UNIQUE INDEX states_by_body ON states (vessel, label, tick, seq)"
)

// position is the last event that a file has taken in. Its mark tells that event
// from one with the same seq in another ledger.
type position struct {
	seq  int64
	mark string
}

// position is zero for a file that is new or in another format.
func (f *file) position() (p position, err error) {
	var version int
	if err := f.row("PRAGMA user_version", nil, &version); err != nil || version != formatVersion {
		return p, err
	}
	err = f.row("SELECT seq, mark FROM position", nil, &p.seq, &p.mark)
	return p, err
}

func (f *file) savePosition(p position) error {
	if err := f.Script(fmt.Sprintf("PRAGMA user_version = %d", formatVersion)); err != nil {
		return err
	}
	return f.Exec("UPDATE position SET seq = ?, mark = ?", p.seq, p.mark)
}

// moment is a movement's place in the order of [movement.Each]. Each microsecond has
// two ticks, and the first is for opening balances.
type moment struct{ tick, seq int64 }

func momentOf(m *movement.Movement) moment {
	if m.Kind == ledger.KindOpeningBalance {
		return moment{2 * m.EventTime.UnixMicro(), m.Seq}
	}
	return moment{2*m.EventTime.UnixMicro() + 1, m.Seq}
}

func (m moment) time() time.Time { return time.UnixMicro(m.tick >> 1).UTC() }

// endOf comes after every movement up to a time, or after all for nil.
func endOf(t *time.Time) moment {
	if t == nil {
		return moment{math.MaxInt64, math.MaxInt64}
	}
	return moment{2*t.UnixMicro() + 1, math.MaxInt64}
}

func (m moment) compare(n moment) int {
	return cmp.Or(cmp.Compare(m.tick, n.tick), cmp.Compare(m.seq, n.seq))
}

// state is a row of states. The zero state is that of a body before its first movement.
type state struct {
	at      moment
	encoded []byte
}

func (s state) exists() bool { return s.at.seq != 0 }

func (s state) contents() (contents, error) {
	if !s.exists() {
		return contents{}, nil
	}
	return decode(s.encoded)
}

// before returns a body's last state before a moment.
func (f *file) before(b body, m moment) (state, error) {
	return f.state(b, m, "< (?, ?) ORDER BY tick DESC, seq DESC")
}

// at returns a body's state after the movement at a moment, if it has one.
func (f *file) at(b body, m moment) (state, error) { return f.state(b, m, "= (?, ?)") }

// following returns a body's first movement after a moment, or else the zero moment.
func (f *file) following(b body, m moment) (next moment, err error) {
	err = f.row("SELECT tick, seq FROM states WHERE vessel = ? AND label = ? AND (tick, seq) > (?, ?) ORDER BY tick, seq LIMIT 1",
		[]any{b.vessel, b.label, m.tick, m.seq}, &next.tick, &next.seq)
	return next, err
}

func (f *file) state(b body, m moment, nearest string) (s state, err error) {
	err = f.row("SELECT tick, seq, contents FROM states WHERE vessel = ? AND label = ? AND (tick, seq) "+nearest+" LIMIT 1",
		[]any{b.vessel, b.label, m.tick, m.seq}, &s.at.tick, &s.at.seq, &s.encoded)
	return s, err
}

func (f *file) save(b body, m moment, encoded []byte) error {
	return f.Exec("INSERT OR REPLACE INTO states VALUES (?, ?, ?, ?, ?)", b.vessel, b.label, m.tick, m.seq, encoded)
}

func (f *file) forget(b body, m moment) error {
	return f.Exec("DELETE FROM states WHERE vessel = ? AND label = ? AND tick = ? AND seq = ?", b.vessel, b.label, m.tick, m.seq)
}
