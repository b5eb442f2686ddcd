package bridge

import (
	"context"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
)

// pendingLedger is the ledger as the translator sees it. It seals events into a chain, and
// finds old ones: in the projection if they are committed, and else among its own.
type pendingLedger struct {
	ctx  context.Context
	head ledger.Head
	// pages hold what is not known to be committed. The last is being filled.
	pages []*page
	// committed returns the last seq that is in the log.
	committed func() int64
	// grown is called after each addition.
	grown  func() error
	raised func(translate.Finding)

	log            sink.Log
	projectionPath string
	projection     *projection.Store
}

// page is a run of events and entries, with an index of the events.
type page struct {
	sink.Batch
	bytes      int
	reversedBy map[int64]int64
	// unindexed enters byRow only when that is asked, which for most pages is never.
	unindexed []citation
	byRow     map[rowName][]int64
	// posted is how many of the records are in byRow under their vessels.
	posted int
}

// rowName names a row of the app's log or, without a table, a vessel.
type rowName struct{ table, key string }

type citation struct {
	row rowName
	seq int64
}

// citing returns the seqs of the page's events that a row booked, or that post to a vessel.
func (p *page) citing(row rowName) []int64 {
	for _, c := range p.unindexed {
		if seqs := p.byRow[c.row]; len(seqs) == 0 || seqs[len(seqs)-1] != c.seq {
			p.byRow[c.row] = append(seqs, c.seq)
		}
	}
	p.unindexed = nil
	return p.byRow[row]
}

// indexPostings lists the page's events under their vessels. That is so seldom
// needed that it is cheaper to decode them again than to note it as they come.
func (p *page) indexPostings() error {
	for ; p.posted < len(p.Records); p.posted++ {
		e, err := ledger.Decode(p.Records[p.posted].Data())
		if err != nil {
			return err
		}
		for _, posting := range e.Postings {
			if posting.VesselID != "" && e.Reverses == nil {
				p.unindexed = append(p.unindexed, citation{rowName{key: posting.VesselID}, e.Seq})
			}
		}
	}
	return nil
}

// newPendingLedger returns a book that starts at a log's head, and commits nothing by itself.
func newPendingLedger(ctx context.Context, log sink.Log, projectionPath string, head ledger.Head) *pendingLedger {
	b := &pendingLedger{
		ctx: ctx, head: head, log: log, projectionPath: projectionPath,
		committed: func() int64 { return head.Seq }, grown: func() error { return nil }, raised: func(translate.Finding) {},
	}
	b.nextPage()
	return b
}

func (b *pendingLedger) page() *page { return b.pages[len(b.pages)-1] }

// nextPage begins a new page, and lets go of those that are committed.
func (b *pendingLedger) nextPage() {
	next := &page{byRow: map[rowName][]int64{}, reversedBy: map[int64]int64{}}
	if len(b.pages) > 0 { // One page of a backlog is much like the last.
		last := b.page()
		next.Records, next.Entries = make([]ledger.Record, 0, len(last.Records)*9/8), make([]sink.Entry, 0, len(last.Entries)*9/8)
		next.unindexed = make([]citation, 0, cap(next.Records))
	}
	committed := b.committed()
	b.pages = slices.DeleteFunc(b.pages, func(p *page) bool {
		return len(p.Records) == 0 || p.Records[len(p.Records)-1].Head().Seq <= committed
	})
	for _, p := range b.pages {
		p.Entries = nil
	}
	b.pages = append(b.pages, next)
}

// forgetFullPage lets go of events that will neither be committed nor asked for again.
func (b *pendingLedger) forgetFullPage() error {
	if p := b.page(); p.bytes > commitBytes {
		p.Records = nil
		b.nextPage()
	}
	return nil
}

// Append implements [translate.Ledger].
func (b *pendingLedger) Append(e *ledger.Event) error {
	record, err := b.head.Append(e, time.Now(), b)
	if err != nil {
		return err
	}
	p := b.page()
	p.Records, p.bytes = append(p.Records, record), p.bytes+len(record.Data())
	if e.Reverses != nil {
		p.reversedBy[*e.Reverses] = e.Seq
	}
	for _, row := range e.Evidence.Rows {
		if facts.Books(e, row) {
			p.unindexed = append(p.unindexed, citation{rowName{row.Table, row.Key}, e.Seq})
		}
	}
	return b.grown()
}

func (b *pendingLedger) put(entry sink.Entry) error {
	p := b.page()
	p.Entries, p.bytes = append(p.Entries, entry), p.bytes+len(entry.Key)+len(entry.Value)
	return b.grown()
}

// Raise implements [translate.Ledger]. A failure to write shows again at the commit.
func (b *pendingLedger) Raise(f translate.Finding) {
	b.raised(f)
	_ = b.put(state.Entry(state.FindingPrefix+f.ID, f))
}

// Clear implements [translate.Ledger].
func (b *pendingLedger) Clear(id string) { _ = b.put(sink.Entry{Key: state.FindingPrefix + id}) }

// Booked implements [translate.Ledger].
func (b *pendingLedger) Booked(table, key string) ([]ledger.Event, error) {
	return b.standing(rowName{table, key}, func(store *projection.Store, upTo int64) ([]ledger.Event, error) {
		return store.Booked(table, key, upTo)
	})
}

// Since implements [translate.Ledger].
func (b *pendingLedger) Since(vesselID string, from time.Time) ([]ledger.Event, error) {
	for _, p := range b.pages {
		if err := p.indexPostings(); err != nil {
			return nil, err
		}
	}
	events, err := b.standing(rowName{key: vesselID}, func(store *projection.Store, upTo int64) ([]ledger.Event, error) {
		return store.Posted(vesselID, from, upTo)
	})
	return slices.DeleteFunc(events, func(e ledger.Event) bool { return e.EventTime.Before(from) }), err
}

// standing returns the committed events that a question finds and the pages' under a name, unless they are reversed.
func (b *pendingLedger) standing(name rowName, find func(*projection.Store, int64) ([]ledger.Event, error)) ([]ledger.Event, error) {
	committed := b.committed()
	store, err := b.projected(committed)
	if err != nil {
		return nil, err
	}
	events, err := find(store, committed)
	if err != nil {
		return nil, err
	}
	for _, p := range b.pages {
		for _, seq := range p.citing(name) {
			if seq > committed {
				e, _, err := b.Event(seq)
				if err != nil {
					return nil, err
				}
				events = append(events, e)
			}
		}
	}
	return slices.DeleteFunc(events, func(e ledger.Event) bool { return b.reversedBy(e.Seq) != 0 }), nil
}

// Event implements [ledger.Past].
func (b *pendingLedger) Event(seq int64) (ledger.Event, int64, error) {
	for _, p := range b.pages {
		if len(p.Records) > 0 {
			if at := seq - p.Records[0].Head().Seq; at >= 0 && at < int64(len(p.Records)) {
				e, err := ledger.Decode(p.Records[at].Data())
				return e, b.reversedBy(seq), err
			}
		}
	}
	committed := b.committed()
	store, err := b.projected(committed)
	if err != nil {
		return ledger.Event{}, 0, err
	}
	e, reversedBy, err := store.Event(seq)
	if reversedBy == 0 || reversedBy > committed {
		reversedBy = b.reversedBy(seq)
	}
	return e, reversedBy, err
}

func (b *pendingLedger) reversedBy(seq int64) int64 {
	for _, p := range b.pages {
		if by := p.reversedBy[seq]; by != 0 {
			return by
		}
	}
	return 0
}

// projected returns the projection, with at least the events up to a seq. It is
// only brought up to date when the past is asked about, which most runs never do.
func (b *pendingLedger) projected(upTo int64) (store *projection.Store, err error) {
	if b.projection == nil {
		if b.projection, err = projection.Open(b.projectionPath, b.log); err != nil {
			return nil, err
		}
		err = b.projection.CatchUp(b.ctx)
	} else if b.projection.Head().Seq < upTo {
		err = b.projection.CatchUp(b.ctx)
	}
	return b.projection, err
}

func (b *pendingLedger) close() {
	if b.projection != nil {
		b.projection.Close()
	}
}
