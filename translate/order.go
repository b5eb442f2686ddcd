package translate

import "slices"

// A vessel's events keep the source's order: a movement is booked when each of
// its legs is closed and first in its vessel's queue.

func (l *leg) ready() bool { return l.Closed && l.queued != nil && l.vessel.queue.Front() == l.queued }

func (m *movement) ready() bool {
	// A leg that is ready stays so, which keeps this linear for a huge movement.
	for m.checked < len(m.Sides) && m.Sides[m.checked].leg.ready() {
		m.checked++
	}
	return !m.done && m.checked == len(m.Sides)
}

// bookReady books all that no longer waits for anything.
func (t *Translator) bookReady() {
	for i := 0; i < len(t.window.stirred); i++ {
		l := t.window.stirred[i]
		if !l.ready() {
			continue
		}
		for _, claim := range l.claims {
			if claim.movement.ready() {
				t.book(claim.movement)
			}
		}
		if l.unbooked == 0 {
			t.readRest(l)
			t.leave(l)
		}
	}
	t.window.stirred = emptied(t.window.stirred)
	// Most movements are booked as soon as they are matched, and never enter the window.
	for _, m := range t.window.matched {
		if !m.done {
			t.track(m)
			t.schedule(deadline{due: m.Due, movement: m})
		}
	}
	t.window.matched = emptied(t.window.matched)
}

// leave takes a closed leg out of the window, and lets the vessel's next one go.
func (t *Translator) leave(l *leg) {
	if next := l.next(); next != nil && l.ready() {
		t.window.stirred = append(t.window.stirred, next)
	}
	l.vessel.queue.Remove(l.queued)
	l.queued, l.claims = nil, nil
	delete(t.window.legs, l.N)
	t.unsaved.legs[l] = struct{}{}
	if !l.saved {
		delete(t.unsaved.legs, l)
	}
}

func (t *Translator) book(m *movement) {
	t.takeBack(m)
	latest := t.resumeWork(m)
	if len(m.Undoes) > 0 {
		t.undo(m)
	}
	if m.Kind != "" {
		t.moveOnce(m, latest)
	}
	for i := range m.Sides {
		l := m.Sides[i].leg
		l.unbooked--
		if l.unbooked == 0 {
			t.window.stirred = append(t.window.stirred, l)
		}
		t.touchLeg(l)
	}
	if m.Reloaded {
		t.endEmptied(m)
	}
	t.retire(m)
}

// force books a movement now, after as much as it can of what comes before it.
// Two people who work on the same two vessels can type their legs crosswise, and
// then each movement would wait for the other.
func (t *Translator) force(m *movement) {
	if m.done || m.forced {
		return
	}
	m.forced = true
	for i := range m.Sides {
		own := m.Sides[i].leg
		t.close(own)
		var earlier []*leg
		for e := own.queued.Prev(); e != nil; e = e.Prev() {
			earlier = append(earlier, e.Value.(*leg))
		}
		for _, l := range slices.Backward(earlier) {
			if !l.Closed {
				t.settle(l.transaction)
			}
			for _, claim := range l.claims {
				t.force(claim.movement)
			}
			if l.unbooked == 0 && l.ready() {
				t.readRest(l)
				t.leave(l)
			}
		}
	}
	t.book(m)
}
