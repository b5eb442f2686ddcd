package proposal

import (
	"cmp"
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
	store   *projection.Store
	vessels map[string]*surveyed
	// shared are the events of several vessels. Any other is read again when its vessel is booked, so that few are in memory at once.
	shared map[int64]*ledger.Event
	// listed holds the vessels and the lots, and byApp what the source last said of each.
	listed  map[ledger.SubjectType]*nameIndex
	byApp   map[subjectKey]description
	sameDay map[int64]bool
}

type subjectKey struct {
	of ledger.SubjectType
	id string
}

type description struct {
	*ledger.Subject
	seq int64
}

// surveyed is where a vessel's events are, and what earlier counts did to it.
type surveyed struct {
	// eve is what it held before those events.
	eve []projection.Holding
	// standing are the seqs of its history, and recounted those of the count that this one would replace.
	standing, recounted []int64
	// snapshotSeq is the opening balance that the source gave, though it may have been reversed. snapshotHasWine says that it is not zero.
	snapshotSeq     int64
	snapshotHasWine bool
	// mark identifies that earlier count, and markSeq is the last event of it.
	mark    string
	markSeq int64
}

// countedVessel is a vessel with its events.
type countedVessel struct {
	vessel
	snapshot *ledger.Event
	mark     string
}

func newSurvey(store *projection.Store, count *Count) (*survey, error) {
	s := &survey{
		store: store, vessels: map[string]*surveyed{}, shared: map[int64]*ledger.Event{}, listed: map[ledger.SubjectType]*nameIndex{},
		byApp: map[subjectKey]description{}, sameDay: map[int64]bool{},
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
			v.eve = append(v.eve, h)
		}
		query = projection.Query{After: &eve, Standing: true}
	}
	return s, store.Each(query, func(entry projection.Entry) error {
		if entry.Subject == nil {
			s.take(entry, count)
		} else if entry.Evidence.Request == "" && count.Purpose == Opening {
			s.takeDescription(entry.Subject, entry.Seq)
		}
		return nil
	})
}

// takeDescription keeps no second copy of a subject that is listed just as the source described it.
func (s *survey) takeDescription(said *ledger.Subject, seq int64) {
	index := s.listed[said.Type]
	if index != nil && index.byID[said.ID] != nil && facts.Equal(*index.byID[said.ID], *said) {
		said = index.byID[said.ID]
	}
	if key := (subjectKey{said.Type, said.ID}); seq > s.byApp[key].seq {
		s.byApp[key] = description{said, seq}
	}
}

func (s *survey) take(entry projection.Entry, count *Count) {
	purpose, mark := CountOf(&entry.Event)
	replaced := purpose == count.Purpose && (purpose == Opening || entry.EventTime.Equal(count.At))
	ids := vesselsOf(&entry.Event)
	if len(ids) > 1 {
		s.shared[entry.Seq] = new(entry.Event)
	}
	for _, id := range ids {
		v := s.vessel(id)
		if replaced && entry.Seq > v.markSeq {
			v.mark, v.markSeq = strings.Clone(mark), entry.Seq
		}
		if entry.Kind == ledger.KindOpeningBalance && entry.Evidence.Origin == ledger.OriginSnapshot {
			v.snapshotSeq, v.snapshotHasWine = entry.Seq, changeOf(&entry.Event, id) != 0
		}
		if entry.ReversedBy != 0 || entry.Reverses != nil {
			continue
		}
		v.standing = append(v.standing, entry.Seq)
		if replaced {
			v.recounted = append(v.recounted, entry.Seq)
		}
	}
}

func (s *survey) vessel(id string) *surveyed {
	if s.vessels[id] == nil {
		s.vessels[strings.Clone(id)] = &surveyed{} // An event's text would keep all its others in memory.
	}
	return s.vessels[id]
}

// subject returns a vessel as it is listed, or else just its id.
func (s *survey) subject(id string) ledger.Subject {
	return *cmp.Or(s.listed[ledger.SubjectVessel].byID[id], &ledger.Subject{Type: ledger.SubjectVessel, ID: id})
}

// load reads a vessel's events.
func (s *survey) load(id string) (*countedVessel, error) {
	found := s.vessel(id)
	v := &countedVessel{vessel: vessel{Subject: s.subject(id), recounted: found.recounted}, mark: found.mark}
	for _, h := range found.eve {
		v.history = append(v.history, &ledger.Event{Postings: []ledger.Posting{v.posting(h.LotID, h.Lot, h.Volume)}})
	}
	for _, seq := range found.standing {
		e, err := s.event(seq)
		if err != nil {
			return nil, err
		}
		v.history = append(v.history, e)
		if seq == found.snapshotSeq {
			v.snapshot = e
		}
	}
	var err error
	if found.snapshotSeq != 0 && v.snapshot == nil {
		v.snapshot, err = s.event(found.snapshotSeq)
	}
	return v, err
}

func (s *survey) event(seq int64) (*ledger.Event, error) {
	if e := s.shared[seq]; e != nil {
		return e, nil
	}
	e, _, err := s.store.Event(seq)
	return &e, err
}

func (v *vessel) posting(lotID, lot string, volume ledger.Volume) ledger.Posting {
	return ledger.Posting{Account: ledger.AccountVessel, VesselID: v.ID, Vessel: v.Name, LotID: lotID, Lot: lot, Volume: volume}
}
