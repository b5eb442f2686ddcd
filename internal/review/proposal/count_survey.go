package proposal

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// The events of a count carry these facts. The value of countFact is the purpose,
// followed by a digest of the vessel's rows unless the event takes a count back.
const (
	countFact = "count"
	fileFact  = "file sha256"
)

// CountOf returns the purpose of the count that an event is part of, and the digest
// of its vessel's rows. Both are empty for any other event.
func CountOf(e *ledger.Event) (purpose Purpose, mark string) {
	of, mark, _ := strings.Cut(facts.Of(e, countFact), " ")
	return Purpose(of), mark
}

// FileOf returns the SHA-256 of the file that an event of a count came from.
func FileOf(e *ledger.Event) string { return facts.Of(e, fileFact) }

// markOf is the same for the same figures at the same time, however a file was saved.
func markOf(counted *Counted, at time.Time) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%d %q %q", at.UnixMicro(), counted.Note, counted.Operator)
	if counted.Celsius != nil {
		fmt.Fprintf(sum, " at %g", *counted.Celsius)
	}
	for _, p := range counted.Parts {
		fmt.Fprintf(sum, " %q %d", fold.Name(p.Lot), p.Measured)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// survey is what the ledger says of every vessel, as far as a count needs it. It is
// read in one pass, since a count may name them all.
type survey struct {
	vessels map[string]*countedVessel
	// listed holds the vessels and the lots, and byApp what the source last said of each.
	listed  map[ledger.SubjectType]*nameIndex
	byApp   map[subjectKey]ledger.Subject
	sameDay map[int64]bool
}

type subjectKey struct {
	of ledger.SubjectType
	id string
}

// countedVessel is a vessel with what earlier counts did to it.
type countedVessel struct {
	vessel
	// snapshot is the opening balance that the source gave, though it may have been reversed.
	snapshot *ledger.Event
	// mark identifies the earlier count that this one would replace, and markSeq is the last event of
	// that.
	mark    string
	markSeq int64
}

func newSurvey(store *projection.Store, count *Count) (*survey, error) {
	s := &survey{
		vessels: map[string]*countedVessel{}, listed: map[ledger.SubjectType]*nameIndex{},
		byApp: map[subjectKey]ledger.Subject{}, sameDay: map[int64]bool{},
	}
	for _, of := range []ledger.SubjectType{ledger.SubjectVessel, ledger.SubjectLot} {
		subjects, err := store.Subjects(of)
		if err != nil {
			return nil, err
		}
		s.listed[of] = newNameIndex(of, subjects)
	}
	// An opening may reach back to the beginning. A stock-take needs only the book of its eve.
	var query projection.Query
	if count.Purpose == StockTake {
		eve := count.At.Add(-day)
		holdings, err := store.Holdings(projection.Scope{AsOf: &eve})
		if err != nil {
			return nil, err
		}
		for _, h := range holdings {
			v := s.vessel(h.VesselID)
			v.history = append(v.history, ledger.Event{Postings: []ledger.Posting{v.posting(h.LotID, h.Lot, h.Volume)}})
		}
		query = projection.Query{After: &eve, Standing: true}
	}
	describedAt := map[subjectKey]int64{}
	return s, store.Each(query, func(entry projection.Entry) error {
		if about := entry.Subject; about == nil {
			s.take(entry, count)
		} else if key := (subjectKey{about.Type, about.ID}); entry.Evidence.Request == "" && entry.Seq > describedAt[key] {
			s.byApp[key], describedAt[key] = *about, entry.Seq
		}
		return nil
	})
}

func (s *survey) take(entry projection.Entry, count *Count) {
	purpose, mark := CountOf(&entry.Event)
	replaced := purpose == count.Purpose && (purpose == Opening || entry.EventTime.Equal(count.At))
	var ids []string
	if entry.Reading != nil {
		ids = append(ids, entry.Reading.VesselID)
	}
	for _, p := range entry.Postings {
		if p.VesselID != "" {
			ids = append(ids, p.VesselID)
		}
	}
	for _, id := range ids {
		v := s.vessel(id)
		if replaced && entry.Seq > v.markSeq {
			v.mark, v.markSeq = mark, entry.Seq
		}
		if entry.Kind == ledger.KindOpeningBalance && entry.Evidence.Origin == ledger.OriginSnapshot {
			v.snapshot = &entry.Event
		}
		if n := len(v.history); entry.ReversedBy != 0 || entry.Reverses != nil || n > 0 && v.history[n-1].Seq == entry.Seq {
			continue
		}
		v.history = append(v.history, entry.Event)
		if replaced {
			v.recounted = append(v.recounted, entry.Seq)
		}
	}
}

func (s *survey) vessel(id string) *countedVessel {
	if s.vessels[id] == nil {
		s.vessels[id] = &countedVessel{vessel: vessel{Subject: ledger.Subject{Type: ledger.SubjectVessel, ID: id}}}
		if subject := s.listed[ledger.SubjectVessel].byID[id]; subject != nil {
			s.vessels[id].Subject = *subject
		}
	}
	return s.vessels[id]
}

func (v *vessel) posting(lotID, lot string, volume ledger.Volume) ledger.Posting {
	return ledger.Posting{Account: ledger.AccountVessel, VesselID: v.ID, Vessel: v.Name, LotID: lotID, Lot: lot, Volume: volume}
}
