package translate

import (
	"cmp"
	"container/heap"
	"container/list"
	"slices"
	"time"
)

// window holds the changes that are not yet booked. Each has a window of its own,
// which runs from its commit: by the time it is due, all that may belong with it
// has arrived.
type window struct {
	deadlines deadlines
	// transactions have open legs, and halves are operations that name only one
	// side of a movement. Both are in the source's order.
	transactions, halves *list.List
	legs                 map[int64]*leg
	// operations are those not yet booked, by each row that states them, and
	// undoing holds the seqs that they will reverse.
	operations map[rowName]*movement
	undoing    map[int64]bool
	// removals are the untouched legs of vessels whose rows were deleted.
	removals map[*leg]struct{}
	// stirred are legs that may have become ready to book, and matched the
	// movements that have just found theirs.
	stirred []*leg
	matched []*movement
}

// transaction is the legs that were committed together.
type transaction struct {
	at     *commit
	due    time.Time
	legs   []*leg
	open   int
	listed *list.Element
}

// deadline is when a movement, a transaction or a reload is due.
type deadline struct {
	due         time.Time
	movement    *movement
	transaction *transaction
	reload      *reload
}

// live is false once what the deadline is for has been dealt with or put off.
func (d deadline) live() bool {
	if m := d.movement; m != nil {
		return !m.done && m.Due.Equal(d.due)
	}
	if r := d.reload; r != nil {
		return r.Due.Equal(d.due)
	}
	return d.transaction.open > 0 && d.transaction.due.Equal(d.due)
}

func (d deadline) commit() *commit {
	if d.movement != nil {
		return d.movement.At
	}
	if d.reload != nil {
		return d.reload.At
	}
	return d.transaction.at
}

// rank orders deadlines that fall together. Operations go first, since what is
// stated comes before what is inferred.
func (d deadline) rank() (kind int, n int64) {
	if d.movement != nil {
		return 0, d.movement.N
	}
	if d.reload != nil {
		return -1, 0
	}
	return 1, d.transaction.at.N
}

type deadlines []deadline

func (h deadlines) Len() int      { return len(h) }
func (h deadlines) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *deadlines) Push(d any)   { *h = append(*h, d.(deadline)) }

func (h deadlines) Less(i, j int) bool {
	kindI, nI := h[i].rank()
	kindJ, nJ := h[j].rank()
	return cmp.Or(h[i].due.Compare(h[j].due), kindI-kindJ, cmp.Compare(nI, nJ)) < 0
}

func (h *deadlines) Pop() any {
	last := len(*h) - 1
	d := (*h)[last]
	(*h)[last], *h = deadline{}, (*h)[:last]
	return d
}

func (t *Translator) schedule(d deadline) {
	if d.live() {
		heap.Push(&t.window.deadlines, d)
	}
}

// windows returns the time that is n pairing windows after a commit.
func (t *Translator) windows(n time.Duration, after *commit) time.Time {
	return after.Clock.Add(n * t.plan.Mapping.Pairing.Window)
}

// together reports whether two commits are within the pairing window of each other.
func (t *Translator) together(a, b *commit) bool {
	return apart(a, b) <= t.plan.Mapping.Pairing.Window
}

// ofVersions reports whether a commit is the difference between two polls or files.
func (s *commit) ofVersions() bool { return s.Origin != "" }

// apart is the least time that can lie between the changes of two commits.
func apart(a, b *commit) time.Duration { return a.when().Apart(b.when()) }

// admit lets a transaction's legs and operations into the window, and books at
// once what they state in full.
func (t *Translator) admit(legs []*leg, operations []*movement) {
	legs = t.net(legs, operations)
	tx := t.enter(t.now, t.windows(1, t.now), legs...)
	t.matchStated(legs, operations)
	t.bookReady()
	t.schedule(deadline{due: tx.due, transaction: tx})
}

// enter puts legs into the window as one transaction.
func (t *Translator) enter(at *commit, due time.Time, legs ...*leg) *transaction {
	tx := &transaction{at: at, due: due, legs: legs}
	for _, l := range legs {
		l.transaction, l.Due, l.queued = tx, due, l.vessel.queue.PushBack(l)
		t.window.legs[l.N] = l
		if !l.Closed {
			l.opened = l.vessel.open.PushBack(l)
			tx.open++
		}
		t.touchLeg(l)
	}
	if tx.open > 0 {
		tx.listed = t.window.transactions.PushBack(tx)
	}
	return tx
}

// touchLeg notes that a leg has changed.
func (t *Translator) touchLeg(l *leg) {
	if l.Removed && l.untouched() {
		t.window.removals[l] = struct{}{}
	} else {
		delete(t.window.removals, l)
	}
	t.unsaved.legs[l] = struct{}{}
}

// expire deals with all that was due before now.
func (t *Translator) expire(now time.Time) {
	for len(t.window.deadlines) > 0 && t.window.deadlines[0].due.Before(now) {
		switch d := heap.Pop(&t.window.deadlines).(deadline); {
		case !d.live():
		case d.reload != nil:
			t.compareReloaded()
		case d.movement != nil && d.movement.Matched:
			t.force(d.movement)
		case d.movement != nil:
			t.matchBestEffort(d.movement)
		case !t.hold(d.transaction):
			t.settle(d.transaction)
		}
		t.bookReady()
	}
}

// hold puts a transaction off while an operation that may claim one of its legs
// is still waiting for its other legs.
func (t *Translator) hold(tx *transaction) bool {
	until, longest := tx.due, t.windows(2, tx.at)
	for _, l := range tx.legs {
		wanted := &l.vessel.wanted
		if l.Closed || wanted.Len() == 0 || !t.together(l.At, wanted.Front().Value.(*side).movement.At) {
			continue
		}
		if last := wanted.Back().Value.(*side).movement.Due; last.After(until) {
			until = last
		}
		// The next version may have come more than a window later.
		if first := wanted.Front().Value.(*side).movement.Due; tx.at.ofVersions() && first.After(longest) {
			longest = first
		}
	}
	if until.After(longest) {
		until = longest
	}
	if !until.After(tx.due) {
		return false
	}
	tx.due = until
	for _, l := range tx.legs {
		if !l.Closed {
			l.Due = until
			t.touchLeg(l)
		}
	}
	t.schedule(deadline{due: until, transaction: tx})
	return true
}

// close ends the time in which a leg can be claimed.
func (t *Translator) close(l *leg) {
	if l.Closed {
		return
	}
	l.Closed = true
	l.vessel.open.Remove(l.opened)
	l.transaction.open--
	if l.transaction.open == 0 {
		t.window.transactions.Remove(l.transaction.listed)
	}
	slices.SortFunc(l.claims, func(a, b *side) int { return cmp.Compare(a.movement.N, b.movement.N) })
	t.apportion(l)
	t.touchLeg(l)
	t.window.stirred = append(t.window.stirred, l)
}
