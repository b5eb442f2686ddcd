package projection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// A batch ends at either limit: the first bounds memory, and the second shows
// waiting processes some progress well within their patience.
var batchPostings, batchTime = 250_000, 4 * time.Second

// batch is the events of one transaction. Their postings are held back and
// written vessel by vessel, so that each page of that table is written once.
type batch struct {
	rows  *sqlitefile.Loader
	began time.Time
	// from is where the batch begins, and at how far it has got.
	from, at position
	goal     ledger.Head
	lean     bool

	postings map[holding][]posting
	count    int
	days     map[int64][]change
	// subjects also has those that earlier batches described, as it is no use saving other names for them.
	subjects map[subjectKey]subject
}

type posting struct {
	event       *header
	line, ml    int64
	vessel, lot string
}

// header is what the postings of one event share.
type header struct {
	seq, day, clock int64
	// stamp and kind are strings, made into values for SQL only once.
	stamp, kind any
}

type subjectKey struct {
	kind ledger.SubjectType
	id   string
}

type subject struct {
	name, class string
	removed     bool
	described   int64
}

// fill reads the log into rows, until the batch is full or has reached its goal.
func (b *batch) fill(ctx context.Context, log sink.Log) error {
	err := b.read(ctx, log, b.from.offset)
	if errors.Is(err, errDiverged) && b.from.offset >= b.from.head.Seq {
		// A copy of the ledger has the same events at other offsets.
		err = b.read(ctx, log, b.from.head.Seq-1)
	}
	b.savePostings()
	b.saveSubjects()
	return err
}

func (b *batch) add(stored sink.Stored) error {
	e, err := b.at.head.Follow(stored.Data)
	if err != nil {
		return fmt.Errorf("the record at offset %d: %w", stored.Offset, err)
	}
	b.at.offset, b.at.site = stored.Offset, cmp.Or(b.at.site, e.Site)

	b.rows.Add("INSERT OR FAIL INTO events VALUES (...)", e.Seq, e.EventTime.UnixMicro(), e.RecordedTime.UnixMicro(),
		string(e.Kind), len(e.Postings) > 0, e.ID, string(e.Basis), e.Reason, e.Operator, e.Reverses, int64(crc32.ChecksumIEEE(stored.Data)), stored.Data)
	b.addPostings(&e)
	b.addCitations(&e)
	if e.Reverses != nil {
		// Of two reversals the first stands, so that ledger.Check refuses the second.
		b.rows.Add("INSERT OR IGNORE INTO reversals VALUES (...)", *e.Reverses, e.Seq)
	}
	if r := e.Reading; r != nil {
		b.rows.Add("INSERT OR FAIL INTO readings VALUES (...)", r.VesselID, e.Seq)
		b.name(ledger.SubjectVessel, r.VesselID, r.Vessel)
	}
	if s := e.Subject; s != nil {
		b.subjects[subjectKey{s.Type, s.ID}] = subject{name: cmp.Or(s.Name, s.ID), class: s.Class, removed: s.Removed, described: e.Seq}
		b.rows.Add("INSERT OR FAIL INTO descriptions VALUES (...)", e.Seq, e.EventTime.UnixMicro(),
			string(s.Type), s.ID, cmp.Or(s.Name, s.ID), s.Class, s.Removed, (*int64)(s.Capacity), s.Alcohol, attributesJSON(s.Attributes))
	}
	if b.count >= batchPostings || time.Since(b.began) > batchTime {
		return errRoundOver
	}
	return nil
}

func (b *batch) addPostings(e *ledger.Event) {
	day, clock := dayOf(e.EventTime.UnixMicro())
	event := &header{e.Seq, day, clock, TimeText(e.EventTime), string(e.Kind)}
	for line, p := range e.Postings {
		if p.Account != ledger.AccountVessel {
			b.addUnlessLean("INSERT OR FAIL INTO outside VALUES (...)", e.Seq, int64(line), string(p.Account), int64(p.Volume))
			continue
		}
		h := holdingOf(&p)
		b.postings[h] = append(b.postings[h], posting{event, int64(line), int64(p.Volume), p.Vessel, p.Lot})
		b.count++
		// A reversal repeats the names of the event that it undoes, which may be old ones.
		if e.Reverses == nil {
			b.name(ledger.SubjectVessel, h.vesselID, p.Vessel)
			b.name(ledger.SubjectLot, h.lotID, p.Lot)
		}
	}
}

func (b *batch) addCitations(e *ledger.Event) {
	for _, row := range e.Evidence.Rows {
		if facts.Books(e, row) {
			b.addUnlessLean("INSERT OR IGNORE INTO citations VALUES (...)", row.Table, row.Key, e.Seq)
		}
	}
}

// name notes what an event called a vessel or lot. It counts until a describe does.
func (b *batch) name(kind ledger.SubjectType, id, name string) {
	if key := (subjectKey{kind, id}); id != "" && b.subjects[key].described == 0 {
		b.subjects[key] = subject{name: cmp.Or(name, id)}
	}
}

// savePostings also sorts them into their days.
func (b *batch) savePostings() {
	for _, h := range slices.SortedFunc(maps.Keys(b.postings), holding.compare) {
		vesselID, lotID := any(h.vesselID), any(h.lotID)
		for _, p := range b.postings[h] {
			e := p.event
			if !b.lean {
				b.rows.Add("INSERT OR FAIL INTO postings VALUES (...)", vesselID, lotID, e.seq, p.line, e.stamp, p.ml, e.kind, p.vessel, p.lot)
			}
			b.days[e.day] = appendChange(b.days[e.day], change{h, p.ml, e.seq, e.clock})
		}
	}
}

// appendChange keeps one change for all that an event posts to a holding.
func appendChange(changes []change, c change) []change {
	if last := len(changes) - 1; last >= 0 && changes[last].seq == c.seq && changes[last].holding == c.holding {
		changes[last].ml += c.ml
		return changes
	}
	return append(changes, c)
}

func (b *batch) saveSubjects() {
	rank := NameOrder()
	for key, s := range b.subjects {
		if s.described == 0 {
			delete(b.subjects, key)
		} else if s.described <= b.from.head.Seq {
			continue
		}
		b.rows.Add(`INSERT OR FAIL INTO subjects VALUES (...) ON CONFLICT DO UPDATE
			SET (name, class, removed, described, folded, rank) = (excluded.name, excluded.class, excluded.removed, excluded.described, excluded.folded, excluded.rank)
			WHERE excluded.described OR NOT described AND name != excluded.name`,
			string(key.kind), key.id, s.name, s.class, s.removed, s.described, fold.Name(s.name), rank(s.name))
	}
}

func (b *batch) addUnlessLean(insert string, row ...any) {
	if !b.lean {
		b.rows.Add(insert, row...)
	}
}

// commit leaves to the last batch of a catch-up what each would have to do again.
func (b *batch) commit(f *file, last bool) error {
	if last {
		if err := f.saveRoster(); err != nil {
			return err
		}
	}
	if err := f.snapshot(b.days); err != nil {
		return err
	}
	if err := f.savePosition(b.at); err != nil {
		return err
	}
	return f.Script("COMMIT")
}
