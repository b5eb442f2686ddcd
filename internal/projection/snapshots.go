package projection

import (
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
)

// The whole cellar at any moment is a checkpoint, plus the changes of the days
// since. Days are those of UTC, counted from 1970; since each change has its
// time and seq, they serve any zone and both clocks.
const (
	dayMicros = 24 * 60 * 60 * 1_000_000
	// periodDays is how far apart checkpoints are. It is a power of two.
	periodDays = 32
)

// dayOf splits a time into its day and the microseconds since that began.
func dayOf(micros int64) (day, clock int64) {
	day, clock = micros/dayMicros, micros%dayMicros
	if clock < 0 {
		return day - 1, clock + dayMicros
	}
	return day, clock
}

// periodOf returns the first day of a day's period.
func periodOf(day int64) int64 { return day &^ (periodDays - 1) }

// snapshot is a row of days or of checkpoints.
type snapshot struct {
	day     int64
	changes []change
}

func scanSnapshot(rows *sql.Rows, s *snapshot) error {
	var packed sql.RawBytes
	err := rows.Scan(&s.day, &packed)
	if err == nil {
		s.changes, err = unpack(packed)
	}
	return err
}

func scanNumber(rows *sql.Rows, n *int64) error { return rows.Scan(n) }

// cellarAt returns all holdings at an event time, as the events up to upTo have them.
func (f *file) cellarAt(asOf, upTo int64) ([]change, error) {
	lastDay, clock := dayOf(asOf)
	latest, err := collect(f, scanNumber, "SELECT day FROM days WHERE day <= ? AND first_seq <= ? ORDER BY day DESC LIMIT 1", lastDay, upTo)
	if err != nil || len(latest) == 0 {
		return nil, err
	}
	period := periodOf(latest[0])
	checkpoint, err := collect(f, scanSnapshot, "SELECT day, holdings FROM checkpoints WHERE day = ?", period)
	if err != nil {
		return nil, err
	} else if len(checkpoint) == 0 {
		return nil, fmt.Errorf("%w: a checkpoint is missing", errDamaged)
	}
	since, err := collect(f, scanSnapshot, "SELECT day, changes FROM days WHERE day BETWEEN ? AND ?", period, latest[0])
	if err != nil {
		return nil, err
	}
	var lists [][]change
	for _, s := range since {
		lists = append(lists, slices.DeleteFunc(s.changes, func(c change) bool { return c.seq > upTo || s.day == lastDay && c.clock > clock }))
	}

	// The checkpoint has the late entries that came after upTo, so take them out again.
	amended, err := collect(f, scanNumber, "SELECT day FROM days INDEXED BY days_by_last_seq WHERE last_seq > ? AND day < ?", upTo, period)
	if err != nil {
		return nil, err
	}
	for _, day := range amended {
		changes, err := f.changesOn(day)
		if err != nil {
			return nil, err
		}
		var undone []change
		for _, c := range changes {
			if c.seq > upTo {
				undone = append(undone, change{holding: c.holding, ml: -c.ml})
			}
		}
		lists = append(lists, undone)
	}
	return total(checkpoint[0].changes, total(lists...)), nil
}

func (f *file) changesOn(day int64) ([]change, error) {
	found, err := collect(f, scanSnapshot, "SELECT day, changes FROM days WHERE day = ?", day)
	if len(found) == 0 {
		return nil, err
	}
	return found[0].changes, err
}

// snapshot adds the changes of new events to their days, and corrects the
// checkpoints after them. Each day's changes come in the order of their holdings.
func (f *file) snapshot(days map[int64][]change) error {
	if len(days) == 0 {
		return nil
	}
	touched := slices.Sorted(maps.Keys(days))
	for _, day := range touched {
		changes, err := f.changesOn(day)
		if err != nil {
			return err
		}
		changes = interleave(changes, days[day])
		first, last := seqRange(changes)
		if err := f.Exec("INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?)", day, first, last, pack(changes)); err != nil {
			return err
		}
	}
	stale, err := collect(f, scanNumber, `SELECT DISTINCT day & ~(?2 - 1) AS period FROM days
		WHERE day >= ?1 AND (period > ?1 OR period NOT IN (SELECT day FROM checkpoints)) ORDER BY period`, touched[0], periodDays)
	if err != nil {
		return err
	}
	for _, period := range stale {
		// Each builds on the one before, which is right by now.
		holdings, err := f.cellarAt(period*dayMicros-1, math.MaxInt64)
		if err != nil {
			return err
		}
		if err := f.Exec("INSERT OR REPLACE INTO checkpoints VALUES (?, ?)", period, pack(holdings)); err != nil {
			return err
		}
	}
	return nil
}

// interleave joins two lists that are in the order of their holdings.
func interleave(x, y []change) []change {
	both := make([]change, 0, len(x)+len(y))
	for len(x) > 0 && len(y) > 0 {
		if y[0].compare(x[0].holding) < 0 {
			both, y = append(both, y[0]), y[1:]
		} else {
			both, x = append(both, x[0]), x[1:]
		}
	}
	return append(append(both, x...), y...)
}

func seqRange(changes []change) (first, last int64) {
	first = math.MaxInt64
	for _, c := range changes {
		first, last = min(first, c.seq), max(last, c.seq)
	}
	return first, last
}
