package bridge

import (
	"bytes"
	"context"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/bridge/lease"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

const (
	// commitBytes is how much a backlog gathers for one commit.
	commitBytes = 4 << 20
	// findingsLogged is how many findings of one commit get a line in the log.
	findingsLogged = 10
)

// term is one spell as the log's writer. After any error a new one must begin.
type term struct {
	*bridge
	saved      *state.Saved
	source     capture.Source
	committer  *committer
	ledger     *pendingLedger
	translator *translate.Translator // nil in a stand-in, if the ledger has no source yet
	// book is what approvals are held against, while requests are being answered.
	book *proposal.Book

	// at is how far the translator has come, and memory what was last saved of the source's.
	at       capture.Checkpoint
	memory   []byte
	clock    time.Time
	compared time.Time
	// unsaved says that there is progress to commit. spilled counts the parts of the
	// commit under way that have been sent ahead, and raised its findings.
	unsaved         bool
	spilled, raised int
	// confirm tells the source of a commit.
	confirm func(capture.Checkpoint)
	// rebuilding says that the state was damaged, and is whole again with the next commit.
	rebuilding bool
}

// hold acquires the log, calls work, and gives the log up again.
func (b *bridge) hold(ctx context.Context, work func(*term) error) error {
	writer, err := b.log.Acquire(ctx, b.claim)
	if err != nil {
		return err
	}
	saved, err := state.Salvage(ctx, b.log)
	if err == nil && saved.Claim.Writer != b.claim.Writer {
		err = sink.ErrFenced // That is a successor's state already.
	} else if err == nil {
		err = saved.Seal().Err()
	}
	if err != nil {
		_ = writer.Close(ctx)
		return err
	}
	t := &term{
		bridge: b, saved: saved, committer: startCommitter(ctx, writer, saved.Checksum, b.OnCommit),
		at: saved.Checkpoint, memory: saved.Checkpoint.Memory, clock: saved.SourceTime, compared: saved.Compared,
		confirm: func(capture.Checkpoint) {},
	}
	defer t.committer.stop()
	// A transaction that has begun is translated to its end, even after a signal.
	t.ledger = newPendingLedger(context.WithoutCancel(ctx), b.log, b.config.ProjectionPath(), saved.Head)
	t.ledger.committed, t.ledger.grown, t.ledger.raised = t.committer.seq.Load, t.spill, t.logFinding
	defer t.ledger.close()
	b.lastStandIn = string(saved.Entries[state.StandInKey])
	if err := t.trustState(ctx); err != nil {
		return err
	}
	return work(t)
}

// asWriter is hold, for work that needs the source.
func (b *bridge) asWriter(ctx context.Context, work func(*term) error) error {
	return b.hold(ctx, func(t *term) (err error) {
		if err := t.identify(); err != nil {
			return err
		}
		options := capture.Options{Ledger: t.saved.Ledger, Opened: t.saved.Opened(), GiveUp: b.Once, Log: b.Log}
		options.StillWriter = func() error { return b.stillWriter(context.WithoutCancel(ctx)) }
		if t.source, err = b.openSource(options); err != nil {
			return err
		}
		defer t.source.Close()
		return work(t)
	})
}

// stillWriter fails once the claim is another's. It only reads, so a commit may be open.
func (b *bridge) stillWriter(ctx context.Context) error {
	status, err := lease.Read(ctx, b.log)
	if err == nil && status.Claim.Writer != b.claim.Writer {
		return sink.ErrFenced
	}
	return err
}

// identify gives a new ledger its id.
func (t *term) identify() error {
	if t.saved.Site != "" {
		return sameSite(t.config, t.saved)
	}
	return t.saveIdentity(t.config.Site)
}

func (t *term) saveIdentity(site string) error {
	entry := t.saved.Identify(site)
	if err := t.committer.send(part{Batch: sink.Batch{Entries: []sink.Entry{entry}}}); err != nil {
		return err
	}
	return t.committer.commit()
}

// restore makes the translator from the saved state, under a plan.
func (t *term) restore(plan *mapping.Plan) (err error) {
	if t.rebuilding {
		return nil
	}
	t.translator, err = translate.New(plan, t.ledger, t.saved.Entries)
	t.saved.Entries = nil
	return err
}

// apply translates a batch.
func (t *term) apply(batch capture.Batch) error {
	if t.SourceClock != nil && !batch.Time.IsZero() {
		batch.Time = t.SourceClock(batch.Time)
	}
	if err := t.translator.Apply(batch); err != nil || batch.More {
		return t.config.Locate(err)
	}
	if err := t.note(batch.Notes); err != nil {
		return err
	}
	batch.Checkpoint.Notes = t.at.Notes
	moved := batch.Checkpoint.Position != t.at.Position || !bytes.Equal(batch.Checkpoint.Memory, t.at.Memory)
	t.at, t.unsaved = batch.Checkpoint, t.unsaved || moved || len(batch.Changes) > 0 || t.ledger.page().bytes > 0 || t.spilled > 0
	if !batch.Time.IsZero() {
		t.clock = batch.Time
	}
	if batch.Recheck {
		t.compared, t.unsaved = time.Time{}, true
	}
	return nil
}

// note puts the source's notes into the commit under way. A nil value forgets its key.
func (t *term) note(notes map[string][]byte) error {
	for key, value := range notes {
		t.at.Notes[key] = value
		if value == nil {
			delete(t.at.Notes, key)
		}
		if err := t.ledger.put(sink.Entry{Key: state.NotePrefix + key, Value: value}); err != nil {
			return err
		}
	}
	return nil
}

// spill sends a commit ahead in parts, once it outgrows what should wait in
// memory. A snapshot or a huge transaction stays one commit however large it is:
// consumers never see half of it, and a snapshot could not be replayed anyway.
func (t *term) spill() error {
	p := t.ledger.page()
	if p.bytes < 2*commitBytes {
		return nil
	}
	if err := t.committer.send(part{Batch: p.Batch}); err != nil {
		return err
	}
	// Only the first part has events of earlier transactions, which this one may reverse.
	t.spilled++
	if t.spilled > 1 {
		p.Records = nil
	}
	t.ledger.nextPage()
	return nil
}

// commit hands all that has been translated to the committer, with the position
// and state that go with it. It does not wait for the outcome.
func (t *term) commit() error {
	put := func(key string, value []byte) error { return t.ledger.put(sink.Entry{Key: key, Value: value}) }
	if t.translator != nil {
		if err := t.translator.Save(put); err != nil {
			return err
		}
	}
	p, at, confirm := t.ledger.page(), t.at, t.confirm
	p.Entries = append(p.Entries, state.Entry(state.PositionKey, state.Position{Position: at.Position, Time: t.clock, Compared: t.compared}))
	if !bytes.Equal(at.Memory, t.memory) {
		p.Entries, t.memory = append(p.Entries, sink.Entry{Key: state.MemoryKey, Value: at.Memory}), at.Memory
	}
	if err := t.committer.send(part{Batch: p.Batch, committed: func() { confirm(at) }, rebuilt: t.rebuilding}); err != nil {
		return err
	}
	if t.raised > findingsLogged {
		t.Log.Warn("more came up for review; `cellar review` lists it", "findings", t.raised-findingsLogged)
	}
	spilled := t.spilled > 0
	t.unsaved, t.spilled, t.raised, t.rebuilding = false, 0, 0, false
	t.ledger.nextPage()
	if spilled { // The parts that were let go of can be found again only in the log.
		return t.committer.commit()
	}
	return nil
}

// commitNow commits, and waits until that is durable.
func (t *term) commitNow() error {
	if err := t.commit(); err != nil {
		return err
	}
	return t.committer.commit()
}

func (t *term) logFinding(f translate.Finding) {
	t.raised++
	if t.raised <= findingsLogged {
		t.Log.Warn("for review: " + f.Message)
	}
}
