package translate

import (
	"cmp"
	"container/list"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
	"github.com/cellarledger/cellarledger/translate/match"
)

// Ledger takes what a translator makes, and answers its questions about the past.
type Ledger interface {
	ledger.Past
	// Append gives an event its seq and keeps it. The translator uses the event's space again: see [Keep].
	Append(*ledger.Event) error
	// Booked returns the movements and adjusts that cite a row of a log and have not been
	// reversed, oldest first. It must know of every event appended so far.
	Booked(table, key string) ([]ledger.Event, error)
	// Since returns the events that post to a vessel from a time on, and neither are
	// reversals nor have been reversed, in the ledger's order.
	Since(vesselID string, from time.Time) ([]ledger.Event, error)
	// Raise keeps a finding, in place of any with the same id. Clear drops one.
	Raise(Finding)
	Clear(id string)
}

// Translator turns the changes of one source into events. It is not safe for
// concurrent use, and after an error it must be made anew from its saved state.
type Translator struct {
	plan     *mapping.Plan
	ledger   Ledger
	err      error // the first that the ledger gave
	progress progress

	mirror        *mapping.Mirror
	vessels, lots *register
	window        window
	unsaved       unsaved
	// pieces counts the further pieces of each saved entry that has any.
	pieces map[string]int
	// held are the vessels of a reload.
	held []*vessel
	// rebuilt says that the rows are not known until the next snapshot.
	rebuilt bool

	// These belong to the transaction under way.
	now      *commit
	snapshot *snapshot
	history  *history
	changed  []*vessel
	listed   []listing
	logged   mapping.Log
	probes   map[mapping.Target][]mapping.Probe

	// These are kept only for their space, since a backlog is bound by how much it allocates.
	drafts spares[draft]
	moved  ledger.Event
}

// progress is where the translator stands.
type progress struct {
	Version int       `json:"version"`
	Epoch   int64     `json:"epoch"`
	Opened  time.Time `json:"opened"`
	// Captured is the time of the first snapshot.
	Captured time.Time `json:"captured,omitzero"`
	// Counted is the time of the latest count from a file.
	Counted time.Time `json:"counted,omitzero"`
	// Signed says that nothing may be opened any more.
	Signed bool `json:"signed,omitempty"`
	// Position is that of the last transaction, and Ordinal counts the events
	// since. Ticks leave both alone, so ids do not depend on when ticks came.
	Position string `json:"position"`
	Ordinal  int64  `json:"ordinal"`
	// Clock is the source's time plus Skew, which keeps it from going back.
	Clock time.Time     `json:"clock"`
	Skew  time.Duration `json:"skew,omitempty"`
	// Numbered is the last number given to a transaction, leg or movement.
	Numbered int64 `json:"numbered"`
	// Read are the last few changes that were booked as dips. The matcher is shown them, to tell when
	// a round of dips is going on.
	Read []match.Change `json:"read,omitempty"`
	// Reload is set while vessels are held.
	Reload *reload `json:"reload,omitempty"`
	// Emptied names the logs that have lost rows which may be inserted again.
	Emptied map[string]time.Time `json:"emptied,omitempty"`
}

// commit identifies a source transaction.
type commit struct {
	N        int64     `json:"n"`
	Position string    `json:"position"`
	Time     time.Time `json:"time"`
	// Clock is Time, unless the source's clock had been further ahead before.
	Clock time.Time `json:"clock"`
	// Origin is empty for a log. Otherwise the transaction is the difference between
	// two versions of the tables, and Since is when they were last seen without it.
	Origin ledger.Origin `json:"origin,omitempty"`
	Since  time.Time     `json:"since,omitzero"`
}

// earliest is the time from which on the changes may have been made.
func (s *commit) earliest() time.Time {
	if s.Since.IsZero() {
		return s.Clock
	}
	return s.Since
}

var origins = map[capture.Origin]ledger.Origin{capture.FromPoll: ledger.OriginPoll, capture.FromFile: ledger.OriginFile}

// New returns a translator that carries on from the entries that [Translator.Save]
// gave, under the same plan or one that [Plan.Continues] it. It ignores entries
// that are not its own. Without any, it must begin with a snapshot.
func New(plan *mapping.Plan, past Ledger, state map[string][]byte) (*Translator, error) {
	t := &Translator{
		plan: plan, ledger: past, progress: progress{Version: stateVersion},
		mirror: mapping.NewMirror(plan.Zone), vessels: newRegister(ledger.SubjectVessel), lots: newRegister(ledger.SubjectLot),
		window: window{
			transactions: list.New(), halves: list.New(),
			legs: map[int64]*leg{}, operations: map[rowName]*movement{}, undoing: map[int64]bool{},
			removals: map[*leg]struct{}{},
		},
		unsaved: newUnsaved(), pieces: map[string]int{}, probes: map[mapping.Target][]mapping.Probe{},
	}
	return t, t.restore(state)
}

// Apply takes a transaction, a part of one or a tick, and appends the events
// that are certain by then. Others wait in the pairing window.
func (t *Translator) Apply(batch capture.Batch) error {
	for _, change := range batch.Changes {
		if err := t.take(change); err != nil {
			return err
		}
	}
	if batch.More {
		return nil
	}
	at := commit{Position: batch.Checkpoint.Position, Time: batch.Time.UTC(), Origin: origins[batch.Origin]}
	if at.Origin != "" {
		at.Since = t.progress.Clock
	}
	at.Clock = t.progress.advance(at.Time)
	if at.Time.IsZero() { // It came after all that was read before, and no more is known.
		at.Time = at.Clock.Add(-t.progress.Skew)
	}
	t.expire(at.earliest())
	if t.snapshot != nil || len(t.mirror.Touched)+t.logged.Len()+len(t.probes) > 0 {
		t.endTransaction(at)
	}
	if at.Origin != "" {
		t.expire(at.Clock)
	}
	return t.err
}

// Flush closes every open window now, as if the source had stayed quiet.
func (t *Translator) Flush() error {
	for len(t.window.deadlines) > 0 {
		t.expire(t.window.deadlines[0].due.Add(1))
	}
	return t.err
}

// Waiting reports whether a change committed up to a time is still in the window.
func (t *Translator) Waiting(upTo time.Time) bool {
	for _, d := range t.window.deadlines {
		if !d.live() {
			continue
		}
		// A commit's own time is too late if the source's clock has been set back since.
		if at := d.commit(); !at.Time.After(upTo) || !at.Clock.After(upTo.Add(t.progress.Skew)) {
			return true
		}
	}
	return false
}

func (t *Translator) take(change capture.Change) error {
	table := t.plan.Tables[change.Table]
	if change.New != nil {
		for _, source := range table.Sensors {
			t.takeProbe(source, change.New)
		}
	}
	if len(table.Operations) > 0 && t.snapshot == nil {
		t.logged.Take(table, change)
	}
	if !table.Followed() || t.snapshot != nil && !table.Needs(t.mirror.Scope(change.New)) {
		return nil
	}
	return t.mirror.Apply(table, change)
}

// endTransaction works out the net effect of the transaction under way.
func (t *Translator) endTransaction(at commit) {
	at.N, t.now = t.number(), &at
	if t.snapshot != nil {
		t.beginEpoch()
	}
	if t.progress.Position != at.Position {
		t.progress.Position, t.progress.Ordinal = at.Position, 0
	}
	history := t.beginHistory()
	t.fail(t.mirror.Settle(t.plan))
	t.mirror.TouchReaders()
	// Most transactions change a volume in a vessel's row, and nothing that is listed.
	if t.snapshot != nil || slices.ContainsFunc(t.mirror.Touched, func(r *mapping.Row) bool { return !r.KeepsSubjects() }) {
		t.relist(t.lots)
		t.relist(t.vessels)
	}
	if t.ofFile() && t.snapshot == nil {
		t.keepRemovedWine()
	}
	logged := &t.logged
	if t.snapshot != nil {
		logged = nil
	}
	for _, r := range t.mirror.Touched {
		s := t.mirror.ScopeOf(r)
		t.restock(r, s)
		t.mirror.FollowHeading(r, s, logged)
		t.unsaved.row(r)
		t.mirror.Release(r, s)
	}
	if t.rebuilt {
		t.keepUnreadWine()
		t.rebuilt = false
	}
	t.keepProbes()
	t.watchReload()
	legs := t.legs()
	switch {
	case history != nil:
		history.rebuild(legs)
	case t.snapshot != nil:
		t.settleSnapshot(legs)
	default:
		t.admit(legs, t.operations(legs))
	}
	t.forgetDrafts()
	t.mirror.Touched, t.snapshot = emptied(t.mirror.Touched), nil
}

func (t *Translator) forgetDrafts() {
	for _, v := range t.changed {
		t.drafts.give(v.draft)
		v.draft = nil
	}
	t.changed, t.now = emptied(t.changed), nil
}

func (t *Translator) number() int64 {
	t.progress.Numbered++
	return t.progress.Numbered
}

// event begins an event that the changes of a transaction gave.
func (t *Translator) event(kind ledger.Kind, at *commit, said mapping.Said) *ledger.Event {
	return t.begin(new(ledger.Event), kind, at, said)
}

// begin is event, in the space of an event that has been appended.
func (t *Translator) begin(e *ledger.Event, kind ledger.Kind, at *commit, said mapping.Said) *ledger.Event {
	postings, rows := emptied(e.Postings), emptied(e.Evidence.Rows)
	*e = ledger.Event{
		Site: t.plan.Mapping.Site, Kind: kind, Basis: ledger.Stated, Operator: said.Operator, Reason: said.Note,
		Evidence: ledger.Evidence{Origin: cmp.Or(at.Origin, ledger.OriginLog), Epoch: t.progress.Epoch, Position: at.Position, CommitTime: at.Time},
	}
	e.Postings, e.Evidence.Rows = postings, rows
	e.EventTime, e.Evidence.StatedTime = t.eventTime(said.Time, at.Time)
	if e.Evidence.StatedTime != "" {
		t.raiseIfUnreadable(said.Time, at)
	}
	if t.snapshot != nil {
		e.Evidence.Origin = ledger.OriginSnapshot
		if t.opening() {
			e.EventTime = t.progress.Opened
		}
	}
	return e
}

// emit appends an event, in parts if need be, and returns the seq of the first.
func (t *Translator) emit(e *ledger.Event) (seq int64) {
	if t.history != nil {
		t.history.mark(e)
	}
	if ledger.Fit(e) {
		seq = t.appendOne(e)
	} else {
		e.ID = t.nextID()
		for _, part := range ledger.Split(*e) {
			seq = cmp.Or(seq, t.appendOne(&part))
		}
	}
	if !e.EventTime.After(t.progress.Counted) {
		t.raiseIfCounted(e, seq)
	}
	return seq
}

func (t *Translator) nextID() string {
	return ledger.NewID(t.plan.Mapping.Site, t.progress.Epoch, t.progress.Position, t.progress.Ordinal)
}

func (t *Translator) appendOne(e *ledger.Event) (seq int64) {
	e.ID = t.nextID()
	t.progress.Ordinal++
	if t.err == nil {
		t.err = t.ledger.Append(e)
	}
	return e.Seq
}

// booked, standing and since know nothing while a history is rebuilt: its events are one
// commit, which may be too large to look into.
func (t *Translator) booked(table, key string) []ledger.Event {
	if t.history != nil {
		return nil
	}
	events, err := t.ledger.Booked(table, key)
	t.fail(err)
	return events
}

// standing returns an event, or nil if it has been reversed.
func (t *Translator) standing(seq int64) *ledger.Event {
	if t.history != nil {
		return nil
	}
	e, reversedBy, err := t.ledger.Event(seq)
	t.fail(err)
	if err != nil || reversedBy != 0 {
		return nil
	}
	return &e
}

func (t *Translator) since(v *vessel, from time.Time) []ledger.Event {
	if t.history != nil {
		return nil
	}
	events, err := t.ledger.Since(v.ID, from)
	t.fail(err)
	return events
}

func (t *Translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}
