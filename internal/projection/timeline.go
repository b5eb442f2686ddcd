package projection

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Timeline has what held of each vessel or lot over time, by id, where
// [Store.Descriptions] has what was said:
//
//   - A lot's variety, vintage and area have their last values throughout.
//   - Any other fact holds from the time of the describe that changed it. It
//     overrules what had been said before of that fact for later times.
//   - A value that was replaced within the hour, with none of the wine moved in between, never held.
//
// Each [Description] is whole, and has the seq and time of the describe from which it holds.
// They are in order of time and then seq. The first also holds for all earlier times,
// since work is often dated before the day on which its lot was entered.
type Timeline map[string][]Description

// Timeline returns that of some vessels or lots, or of all for nil, as it was known at
// event upTo, or at the head for 0. It leaves out those that had not been described.
func (s *Store) Timeline(of ledger.SubjectType, ids []string, upTo int64) (Timeline, error) {
	timeline, err := s.describesOf(of, ids, upTo)
	if err != nil {
		return nil, err
	}
	typos := &typos{store: s, of: of, upTo: upTo, hours: map[int64]map[string][]move{}}
	for id, describes := range timeline {
		if len(describes) == 1 {
			continue
		}
		if timeline[id], err = whatHeld(describes, typos); err != nil {
			return nil, err
		}
	}
	return timeline, nil
}

// describesOf returns what was said of the same vessels or lots as [Store.Timeline] takes, by id and in the ledger's order.
func (s *Store) describesOf(of ledger.SubjectType, ids []string, upTo int64) (map[string][]Description, error) {
	said, err := ask(s, func(f *file) ([]Description, error) {
		const columns = "SELECT d.type, d.id, name, class, removed, capacity_ml, alcohol, attributes, seq, event_us "
		if ids == nil {
			return collect(f, scanDescription, columns+"FROM descriptions d WHERE d.type = ? AND seq <= ? ORDER BY seq", string(of), s.upTo(upTo))
		}
		return collect(f, scanDescription, columns+`FROM descriptions d WHERE d.type = ? AND +seq <= ?
			AND d.id IN (SELECT value FROM json_each(?)) ORDER BY +seq`, string(of), s.upTo(upTo), jsonList(ids))
	})
	byID := map[string][]Description{}
	for _, d := range said {
		byID[d.ID] = append(byID[d.ID], d)
	}
	return byID, err
}

// At returns a vessel or lot as it was at a time, or the zero Subject if it was never described.
func (t Timeline) At(id string, at time.Time) (subject ledger.Subject) {
	for i, d := range t[id] {
		if i == 0 || !d.EventTime.After(at) {
			subject = d.Subject
		}
	}
	return subject
}

// InOrder returns the descriptions of all its vessels or lots, by time and then seq.
func (t Timeline) InOrder() []Description {
	all := slices.Concat(slices.Collect(maps.Values(t))...)
	slices.SortFunc(all, Description.compare)
	return all
}

// DescribedAt is [Store.Described] with the facts that held at a time. For nil, those are the last.
func (s *Store) DescribedAt(of ledger.SubjectType, ids []string, upTo int64, at *time.Time) ([]ledger.Subject, error) {
	if at == nil || upTo == 0 || len(ids) == 0 {
		return s.Described(of, ids, upTo)
	}
	timeline, err := s.Timeline(of, ids, upTo)
	var subjects []ledger.Subject
	for _, id := range ids {
		if timeline[id] != nil {
			subjects = append(subjects, timeline.At(id, *at))
		}
	}
	return subjects, err
}

// SubjectsAt is [Store.Subjects] with the facts that held at asOf, as far as they had been recorded
// by knownAt. Either may be nil. The names are the current ones, as in every answer.
func (s *Store) SubjectsAt(of ledger.SubjectType, asOf, knownAt *time.Time) ([]ledger.Subject, error) {
	all, err := s.Subjects(of)
	if err != nil || asOf == nil && knownAt == nil {
		return all, err
	}
	ids := make([]string, len(all))
	for i, subject := range all {
		ids[i], all[i] = subject.ID, ledger.Subject{Type: of, ID: subject.ID, Name: subject.Name}
	}
	upTo, err := s.SeqAt(knownAt)
	if err != nil {
		return nil, err
	}
	then, err := s.DescribedAt(of, ids, upTo, asOf)
	for _, subject := range then {
		i, _ := slices.BinarySearch(ids, subject.ID)
		subject.Name = all[i].Name
		all[i] = subject
	}
	return all, err
}

func (d Description) compare(other Description) int {
	return cmp.Or(d.EventTime.Compare(other.EventTime), cmp.Compare(d.Seq, other.Seq))
}

func scanDescription(rows *sql.Rows, d *Description) error {
	var at int64
	err := scanSubject(rows, &d.Subject, &d.Seq, &at)
	d.EventTime = time.UnixMicro(at).UTC()
	return err
}
