package review

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
)

// Desk serves one site. It is safe for concurrent use.
type Desk struct {
	site  *site.Site
	store *projection.Store
	inbox inbox.Sender
	// turn is held while a request is carried out.
	turn chan struct{}

	lastBook  atomic.Pointer[proposal.Book]
	lastQueue atomic.Pointer[Queue]
	// written is when the last request of this desk ended.
	written atomic.Pointer[time.Time]
	// reading is held while the queue is read.
	reading sync.Mutex
}

// New returns a desk. The site and the projection remain the caller's to close.
func New(s *site.Site, store *projection.Store) *Desk {
	return &Desk{site: s, store: store, inbox: bridge.Inbox(s), turn: make(chan struct{}, 1)}
}

// Queue is what waits for a person. It is shared, and must not be changed.
type Queue struct {
	// Proposals are oldest first.
	Proposals []proposal.Proposal
	Decisions map[string]proposal.Decision

	Reading

	byID map[string]*proposal.Proposal
}

// Reading says how a queue was read.
type Reading struct {
	// Seq is the ledger's last event then, and Read the time at which it began.
	Seq  int64
	Read time.Time
	Took time.Duration
	// Compared is when the source had last been compared with the ledger. It may be zero.
	Compared time.Time
}

const (
	// quick is a time that nobody minds waiting.
	quick = 200 * time.Millisecond
	// Long is how many events make a ledger worth an answer that is a little behind it. A shorter one is slow only by accident.
	Long = 10_000
)

// Queue catches the projection up, and reads the queue. That reads all of the
// writer's state, so a queue is given again for a few times as long as it took,
// unless the ledger has grown or this desk has written.
func (d *Desk) Queue(ctx context.Context) (*Queue, error) {
	d.reading.Lock()
	defer d.reading.Unlock()
	if err := d.store.CatchUp(ctx); err != nil {
		return nil, err
	}
	if q := d.unwritten(); q != nil && q.Seq == d.store.Head().Seq && time.Since(q.Read) < 6*q.Took {
		return q, nil
	}
	q, err := d.read(ctx, func(saved *state.Saved) ([]proposal.Proposal, error) {
		return proposal.Drafts(d.store, saved.Findings, saved.Decisions, d.site.Config.Unit)
	})
	if err == nil {
		d.lastQueue.Store(q)
	}
	return q, err
}

// unwritten returns the last queue, if that was slow to read and this desk has not written since.
func (d *Desk) unwritten() *Queue {
	q, written := d.lastQueue.Load(), d.written.Load()
	if q == nil || q.Took <= quick || written != nil && !q.Read.After(*written) {
		return nil
	}
	return q
}

// read returns the proposals of people and agents, with those that draft adds.
func (d *Desk) read(ctx context.Context, draft func(*state.Saved) ([]proposal.Proposal, error)) (*Queue, error) {
	q := &Queue{Reading: Reading{Seq: d.store.Head().Seq, Read: time.Now()}, byID: map[string]*proposal.Proposal{}}
	saved, err := state.Load(ctx, d.site.Log)
	if err != nil {
		return nil, err
	}
	if q.Proposals, err = draft(saved); err != nil {
		return nil, err
	}
	q.Proposals = slices.AppendSeq(q.Proposals, maps.Values(saved.Proposals))
	slices.SortFunc(q.Proposals, func(a, b proposal.Proposal) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID))
	})
	for i := range q.Proposals {
		q.byID[q.Proposals[i].ID] = &q.Proposals[i]
	}
	q.Decisions, q.Compared, q.Took = saved.Decisions, saved.Compared, time.Since(q.Read)
	return q, nil
}

// undrafted is the queue without the bridge's proposals, which an ask has no need of. A
// dry run books nothing, so it makes do with a recent one.
func (d *Desk) undrafted(ctx context.Context, dryRun bool) (*Queue, error) {
	if err := d.store.CatchUp(ctx); err != nil {
		return nil, err
	}
	if q := d.unwritten(); dryRun && q != nil && q.Seq > Long && time.Since(q.Read) < 15*q.Took {
		return q, nil
	}
	return d.read(ctx, func(*state.Saved) ([]proposal.Proposal, error) { return nil, nil })
}

// asShown returns a queue to decide some proposals by. A long one is not drafted again for those that
// rest on adjusts, if each approval comes with its preview: the writer holds it against both.
func (d *Desk) asShown(ctx context.Context, status proposal.Status, shown []Shown) (*Queue, error) {
	q := d.lastQueue.Load()
	if q == nil || q.Seq <= Long || q.Took <= quick || slices.ContainsFunc(shown, func(one Shown) bool {
		return status == proposal.Approved && one.Preview == "" || q.byID[one.ID] == nil || !q.byID[one.ID].FromAdjusts()
	}) {
		return d.Queue(ctx)
	}
	return q, nil
}

// wrote is called after each request, whatever came of it.
func (d *Desk) wrote() { d.written.Store(new(time.Now())) }

// leastID is how much of an id must be given.
const leastID = 4

// Find takes an id or its beginning. It returns the proposal if that waits, and else the decision.
func (q *Queue) Find(id string) (*proposal.Proposal, proposal.Decision, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	if p := q.byID[id]; p != nil {
		return p, proposal.Decision{ID: id, Status: proposal.Pending}, nil
	} else if decision, decided := q.Decisions[id]; decided {
		return nil, decision, nil
	}
	var waiting *proposal.Proposal
	found := map[string]proposal.Decision{}
	for decided, decision := range q.Decisions {
		if strings.HasPrefix(decided, id) {
			found[decided] = decision
		}
	}
	for i, p := range q.Proposals {
		if strings.HasPrefix(p.ID, id) {
			waiting, found[p.ID] = &q.Proposals[i], proposal.Decision{ID: p.ID, Status: proposal.Pending}
		}
	}
	if len(found) > 1 && len(id) >= leastID {
		return nil, proposal.Decision{}, mistake.Wrong("%d proposals begin with %s: give more of the id", len(found), id)
	}
	for _, decision := range found {
		if len(id) >= leastID {
			return waiting, decision, nil
		}
	}
	return nil, proposal.Decision{}, mistake.Wrong("there is no proposal %.40q, or it no longer applies; the review queue has those that wait", id)
}

// book is the ledger at the projection's head. It is kept for as long as that stays, with what it has read.
func (d *Desk) book() *proposal.Book {
	book := d.lastBook.Load()
	if book == nil || book.Last() != d.store.Head().Seq {
		book = proposal.NewBook(d.store)
		d.lastBook.Store(book)
	}
	return book
}

// Preview holds a proposal against the projection as it is.
func (d *Desk) Preview(p proposal.Proposal) (proposal.Item, error) {
	if p.Draft == nil {
		return proposal.Item{Proposal: p}, nil
	}
	plan, err := p.Plan(d.book(), time.Now(), d.site.Config.Unit)
	if errors.Is(err, proposal.ErrImpossible) {
		return proposal.Item{Proposal: p, Problem: err.Error()}, nil
	}
	return proposal.Item{Proposal: p, Effects: plan.Effects, Preview: plan.Preview}, err
}
