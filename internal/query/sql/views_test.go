package sql_test

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/sql"
	"github.com/cellarledger/cellarledger/ledger"
)

func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func TestTheViewsHaveWhatTheEventsSay(t *testing.T) {
	l, store := project(t, "") // A temporary projection has views too.
	want, reversedBy, subjects := map[string][][]any{}, map[int64]int64{}, map[string]*ledger.Subject{}
	add := func(query string, row ...any) { want[query] = append(want[query], row) }
	for _, e := range slices.Backward(l.Events) {
		if e.Reverses != nil {
			reversedBy[*e.Reverses] = e.Seq
		}
	}
	for _, e := range l.Events {
		var reverses any
		if e.Reverses != nil {
			reverses = *e.Reverses
		}
		if e.Subject != nil {
			subjects[e.Subject.ID] = e.Subject
		}
		kind, at, recorded := string(e.Kind), projection.TimeText(e.EventTime), projection.TimeText(e.RecordedTime)
		add("cellar_events ORDER BY seq", e.Site, e.Seq, e.ID, kind, string(e.Basis), orNull(e.Reason), orNull(e.Operator), at, recorded, reverses, orNull(reversedBy[e.Seq]))
		for line, p := range e.Postings {
			litres, ml := float64(p.Volume)/1000, int64(p.Volume)
			add("cellar_postings ORDER BY seq, line", e.Seq, int64(line), kind, at, string(p.Account), orNull(p.VesselID), orNull(p.LotID), litres, ml)
			if p.Account == ledger.AccountVessel {
				add("cellar_movements ORDER BY seq, line", e.Site, e.Seq, int64(line), e.ID, kind, string(e.Basis), orNull(e.Reason), orNull(e.Operator),
					at, recorded, reverses, p.VesselID, p.Vessel, orNull(p.LotID), orNull(p.Lot), litres, ml)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(subjects)) {
		s := subjects[id]
		if s.Type == ledger.SubjectVessel {
			add("cellar_vessels ORDER BY vessel_id", id, s.Name, orNull(s.Class), float64(*s.Capacity)/1000, map[bool]int64{true: 1}[s.Removed])
		} else if s.Alcohol != nil {
			add("cellar_lots WHERE alcohol IS NOT NULL ORDER BY lot_id", id, s.Name, *s.Alcohol, int64(0))
		}
		for _, fact := range s.Attributes {
			add("cellar_lot_attributes ORDER BY lot_id, attribute", id, s.Name, fact.Name, fact.Value)
		}
	}
	for query, want := range want {
		if diff := cmp.Diff(want, rows(t, store, "SELECT * FROM "+query, nil)); diff != "" {
			t.Errorf("%s: %.2000s", query, diff)
		}
	}
}

func TestSumsOnBothClocksEqualAPlainSum(t *testing.T) {
	l, store := project(t, filepath.Join(t.TempDir(), "projection.db"))
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		asOf, knownAt := l.Moment(random), l.Moment(random)
		want, got := map[string]int64{}, map[string]int64{}
		for _, e := range l.Events {
			for _, p := range e.Postings {
				if p.Account == ledger.AccountVessel && !e.EventTime.After(asOf) && !e.RecordedTime.After(knownAt) {
					want[p.VesselID] += int64(p.Volume)
				}
			}
		}
		const query = "SELECT vessel_id, sum(signed_volume_ml_20c) FROM cellar_movements WHERE event_ts <= :as_of AND recorded_ts <= :known_at GROUP BY 1"
		for _, row := range rows(t, store, query, sql.Params{"as_of": projection.TimeText(asOf), "known_at": projection.TimeText(knownAt)}) {
			got[row[0].(string)] = row[1].(int64)
		}
		if !maps.Equal(got, want) {
			t.Fatalf("as of %s and known at %s: got %v, want %v", asOf, knownAt, got, want)
		}
	}
}
