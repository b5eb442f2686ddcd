package translate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

var errDangling = errors.New("it refers to something that the state lacks")

// restore rebuilds the translator from its saved entries.
func (t *Translator) restore(state map[string][]byte) error {
	if state[progressKey] == nil {
		return nil
	}
	err := json.Unmarshal(t.joinPieces(state, progressKey), &t.progress)
	if t.progress.Version > stateVersion {
		return fmt.Errorf("the translator's state has version %d, and this release reads up to version %d: use the release that wrote it, or a later one",
			t.progress.Version, stateVersion)
	} else if err != nil {
		return fmt.Errorf("the entry %q cannot be read: %w", progressKey, err)
	}
	t.progress.Version = stateVersion
	var legs []*leg
	var movements []*movement
	// Each kind of entry refers only to those before it.
	for _, kind := range []struct {
		prefix  string
		restore func(name string, data []byte) error
	}{
		{subjectPrefix, t.restoreSubject},
		{bookPrefix, t.restoreBook},
		{shelfPrefix, t.restoreShelved},
		{rowPrefix, t.restoreRow},
		{legPrefix, func(_ string, data []byte) error { return appendJSON(&legs, data) }},
		{movementPrefix, func(_ string, data []byte) error { return appendJSON(&movements, data) }},
	} {
		for key := range state {
			if name, ours := strings.CutPrefix(key, kind.prefix); ours {
				if err := kind.restore(name, t.joinPieces(state, key)); err != nil {
					return fmt.Errorf("the entry %.200q cannot be read: %w", key, err)
				}
			}
		}
	}
	t.mirror.Reread()
	if err := t.restoreWindow(legs, movements); err != nil {
		return fmt.Errorf("the pairing window cannot be read: %w", err)
	}
	if r := t.progress.Reload; r != nil && !r.Due.IsZero() {
		t.schedule(deadline{due: r.Due, reload: r})
	}
	t.unsaved = newUnsaved()
	return nil
}

func appendJSON[T any](list *[]*T, data []byte) error {
	*list = append(*list, new(T))
	return json.Unmarshal(data, (*list)[len(*list)-1])
}

func (t *Translator) restoreSubject(_ string, data []byte) error {
	s := &subject{}
	err := json.Unmarshal(data, s)
	r := t.lots
	if s.Type == ledger.SubjectVessel {
		r = t.vessels
	}
	r.enter(s)
	return err
}

func (t *Translator) restoreBook(id string, data []byte) error {
	v := t.vesselByID(id)
	if v == nil {
		return errDangling
	}
	err := json.Unmarshal(data, v)
	if v.Hold != "" {
		t.held = append(t.held, v)
	}
	return err
}

func (t *Translator) restoreShelved(_ string, data []byte) error {
	var saved shelved
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	v := t.vesselByID(saved.Vessel)
	if v == nil {
		return errDangling
	}
	v.RestoreShelved(saved.Holding)
	return nil
}

func (t *Translator) restoreRow(_ string, data []byte) error {
	var saved mapping.SavedRow
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	return t.mirror.Restore(t.plan, saved)
}

func (t *Translator) restoreWindow(legs []*leg, movements []*movement) error {
	if slices.ContainsFunc(legs, func(l *leg) bool { return l.At == nil }) {
		return errDangling
	}
	slices.SortFunc(legs, func(a, b *leg) int { return cmp.Or(cmp.Compare(a.At.N, b.At.N), cmp.Compare(a.N, b.N)) })
	slices.SortFunc(movements, func(a, b *movement) int { return cmp.Compare(a.N, b.N) })
	for _, l := range legs {
		l.vessel, l.saved = t.vesselByID(l.Vessel), true
		if l.vessel == nil {
			return errDangling
		}
	}
	for _, together := range groupBy(legs, func(l *leg) int64 { return l.At.N }) {
		// Only the open ones were told when their transaction was put off.
		due := slices.MaxFunc(together, func(a, b *leg) int { return a.Due.Compare(b.Due) }).Due
		tx := t.enter(together[0].At, due, together...)
		t.schedule(deadline{due: due, transaction: tx})
	}
	for _, m := range movements {
		cited := !slices.ContainsFunc(m.Cites, func(c citation) bool { return c.Row == nil })
		if m.At == nil || !cited || !m.Matched && m.Rule == "" && len(m.Cites) == 0 {
			return errDangling
		}
		for i := range m.Sides {
			s := &m.Sides[i]
			s.vessel = t.vesselByID(s.Vessel)
			if s.vessel == nil || m.Matched && t.window.legs[s.Leg] == nil {
				return errDangling
			}
			if m.Matched {
				s.leg = t.window.legs[s.Leg]
				s.leg.claims, s.leg.unbooked = append(s.leg.claims, s), s.leg.unbooked+1
			}
		}
		m.saved = true
		if m.Matched {
			t.track(m)
		} else {
			t.await(m)
		}
		t.schedule(deadline{due: m.Due, movement: m})
	}
	return nil
}

// Check fails unless the translator's books are the sums of the events, by vessel id, and it has the rows that its vessels' figures came from.
func (t *Translator) Check(sums map[string]ledger.Volume) error {
	stored := map[string]ledger.Volume{}
	for _, r := range t.mirror.Sorted() {
		for _, s := range r.Stock {
			stored[s.Vessel] += s.Volume
			for _, kept := range s.KeptWine() {
				stored[s.Vessel] += kept.Volume
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(sums)) {
		if t.vessels.byID[id] == nil && sums[id] != 0 {
			return fmt.Errorf("it lacks the vessel %s, which holds %s by its events", id, t.spell(sums[id]))
		}
	}
	for _, s := range t.vessels.sorted() {
		total := t.vessel(s).Total()
		if total.Book != sums[s.ID] {
			return fmt.Errorf("it has %s in %s, which holds %s by its events", t.spell(total.Book), s.Name, t.spell(sums[s.ID]))
		}
		if total.Stored != stored[s.ID] {
			return fmt.Errorf("it has the app's figure for %s as %s, and its rows as %s", s.Name, t.spell(total.Stored), t.spell(stored[s.ID]))
		}
	}
	return nil
}
