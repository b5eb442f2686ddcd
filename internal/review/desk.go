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

	lastBook atomic.Pointer[proposal.Book]

	mu sync.Mutex
	// queue is the last one read, of a ledger with so many events, and good until then.
	queue     *Queue
	queueSeq  int64
	goodUntil time.Time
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

	byID map[string]*proposal.Proposal
}

// Queue catches the projection up, and reads the queue. That reads all of the
// writer's state, so a queue is given again for a few times as long as it took,
// unless the ledger has grown or this desk has written.
func (d *Desk) Queue(ctx context.Context) (*Queue, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.store.CatchUp(ctx); err != nil {
		return nil, err
	}
	began, seq := time.Now(), d.store.Head().Seq
	if d.queue != nil && d.queueSeq == seq && began.Before(d.goodUntil) {
		return d.queue, nil
	}
	saved, err := state.Load(ctx, d.site.Log)
	if err != nil {
		return nil, err
	}
	proposals, err := proposal.Drafts(d.store, saved.Findings, saved.Decisions, d.site.Config.Unit)
	if err != nil {
		return nil, err
	}
	proposals = slices.AppendSeq(proposals, maps.Values(saved.Proposals))
	slices.SortFunc(proposals, func(a, b proposal.Proposal) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID))
	})
	d.queue, d.queueSeq, d.goodUntil = &Queue{proposals, saved.Decisions, map[string]*proposal.Proposal{}}, seq, time.Time{}
	for i := range proposals {
		d.queue.byID[proposals[i].ID] = &proposals[i]
	}
	if took := time.Since(began); took > quick {
		d.goodUntil = time.Now().Add(5 * took)
	}
	return d.queue, nil
}

// quick is a time that nobody minds waiting.
const quick = 200 * time.Millisecond

// written is called after each request, whatever came of it.
func (d *Desk) written() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queue = nil
}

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
