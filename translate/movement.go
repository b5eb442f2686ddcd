package translate

import (
	"container/list"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// movement is wine on its way from some vessels to others, or in or out of the
// cellar. An operation is one that waits for its legs; an inferred movement is
// made from its legs.
type movement struct {
	N  int64   `json:"n"`
	At *commit `json:"at"`
	// Due is when waiting ends. A movement that has no legs by then takes the best that there are,
	// and one that has them is booked.
	Due time.Time `json:"due"`

	// Kind is empty in a movement that only undoes.
	Kind ledger.Kind `json:"kind,omitempty"`
	// Rule is set in an inferred movement, and Cites in a stated one.
	Rule  string       `json:"rule,omitempty"`
	Cites []citation   `json:"cites,omitempty"`
	Said  mapping.Said `json:"said,omitzero"`
	Sides []side       `json:"sides"`

	// Volume is how much wine the work was about, and Loss how much it said it lost.
	Volume ledger.Volume `json:"volume,omitempty"`
	Loss   ledger.Volume `json:"loss,omitempty"`
	// Metered says that the app gave Volume as what moved.
	Metered bool `json:"metered,omitempty"`
	InPlace bool `json:"in_place,omitempty"`

	// Undoes are the events that it reverses first, because their row changed.
	Undoes []undoing `json:"undoes,omitempty"`
	// Doubtful says that it counts only if the volumes follow it closely.
	Doubtful bool `json:"doubtful,omitempty"`
	// Reloaded says that the app's log has lost rows lately, as when a table is emptied and filled
	// again. Old says that this row is likely one that came back, and so no new work.
	Reloaded bool `json:"reloaded,omitempty"`
	Old      bool `json:"old,omitempty"`
	Matched  bool `json:"matched,omitempty"`

	// Job and Lot are as its row gave them.
	Job string `json:"job,omitempty"`
	Lot string `json:"lot,omitempty"`
	// Grouped says that it has yet to be settled which members of a group took part.
	Grouped bool `json:"grouped,omitempty"`
	// Back says that it takes earlier work back, wholly or in part: that of the row
	// Reverses, if it names one. Unsure says that the volumes may show it the other way round.
	Back     bool   `json:"back,omitempty"`
	Reverses string `json:"reverses,omitempty"`
	Unsure   bool   `json:"unsure,omitempty"`

	half                           *list.Element
	checked                        int // how many sides are known to be ready
	done, forced, saved, takenBack bool
}

type role string

const (
	from role = "from"
	to   role = "to"
)

// side is a movement's part in one vessel. Amounts are signed, in the source's terms.
type side struct {
	Vessel string `json:"vessel"`
	// Role is empty where the movement only undoes.
	Role role `json:"role,omitempty"`
	// Want is the change that the app's log states for this vessel. Undo is the change from reversing
	// what an edited or deleted row had booked.
	Want ledger.Volume `json:"want,omitempty"`
	Undo ledger.Volume `json:"undo,omitempty"`
	// Others is what the other operations of its transaction do to the vessel.
	Others ledger.Volume `json:"others,omitempty"`
	// Replaced is wine that a topping put in for as much that had evaporated.
	Replaced ledger.Volume `json:"replaced,omitempty"`
	// Amount is the change that is booked, which the vessel's real change may make differ from Want.
	// It is set when the leg closes.
	Amount ledger.Volume `json:"amount,omitempty"`
	// Member says that the operation names only the vessel's group.
	Member bool `json:"member,omitempty"`
	// Leg is the vessel's change that this side has claimed. Until it has claimed one, it is the
	// change in the operation's own transaction.
	Leg int64 `json:"leg,omitempty"`

	movement *movement
	vessel   *vessel
	leg      *leg
	wanted   *list.Element
}

// sideOf returns the side that changes a vessel by an amount.
func sideOf(v *vessel, amount ledger.Volume) side {
	if amount < 0 {
		return side{Role: from, Want: amount, vessel: v}
	}
	return side{Role: to, Want: amount, vessel: v}
}

func (s *side) net() ledger.Volume { return s.Want + s.Undo }

// citation is a row of the app's log. Row is made only when it is needed, since a
// transaction may hold a million operations.
type citation struct {
	Table string      `json:"table"`
	Key   string      `json:"key"`
	Row   *ledger.Row `json:"row,omitempty"`

	table  *mapping.Table
	values mapping.Packed
	// volume and unit are as the row has them.
	volume, unit string
}

func (c *citation) row() ledger.Row {
	if c.Row != nil {
		return *c.Row
	}
	return ledger.Row{
		Role: ledger.RoleOperation, Table: c.Table, Key: c.Key, After: c.volume, Unit: c.unit,
		Columns: c.table.ColumnsChanged(nil, c.values.Unpack()),
	}
}

func (m *movement) cite(e *ledger.Event) {
	for i := range m.Cites {
		e.Evidence.Rows = append(e.Evidence.Rows, m.Cites[i].row())
	}
}

// size sets what an operation wants of its vessels, for a volume. A loss leaves with
// the wine, and comes back with it.
func (m *movement) size(volume ledger.Volume) {
	m.Volume = volume
	left, arrived := volume+m.Loss, volume
	if m.Back {
		left, arrived = arrived, left
	}
	for i := range m.Sides {
		switch s := &m.Sides[i]; s.Role {
		case from:
			s.Want = -left
		case to:
			s.Want = arrived
		}
	}
}

// keepInPlace makes an operation one that is done within its vessel, such as a
// fining, so that only its loss leaves.
func (m *movement) keepInPlace() {
	s := m.only()
	m.InPlace, m.Metered, s.Role, s.Want = true, false, from, -m.Loss
}

func (m *movement) has(r role) bool {
	return slices.ContainsFunc(m.Sides, func(s side) bool { return s.Role == r })
}

// only returns the first side that does more than undo.
func (m *movement) only() *side {
	return &m.Sides[slices.IndexFunc(m.Sides, func(s side) bool { return s.Role != "" })]
}

// isHalf reports whether an operation between vessels names only one of them.
func (m *movement) isHalf() bool {
	return m.Kind.Flow() == ledger.FlowBetween && !m.InPlace && !m.Grouped && m.has(from) != m.has(to)
}

// unsized reports whether an operation leaves it to the vessels to say how much moved.
func (m *movement) unsized() bool {
	flow := m.Kind.Flow()
	return m.Volume == 0 && !m.InPlace && flow != 0 && (flow != ledger.FlowOut || m.Loss == 0)
}

// join adds another side to a movement, or to the side that it has in that vessel.
func (m *movement) join(other side, byVessel map[*vessel]int) {
	at, known := byVessel[other.vessel]
	if !known {
		byVessel[other.vessel], m.Sides = len(m.Sides), append(m.Sides, other)
		return
	}
	s := &m.Sides[at]
	s.Want, s.Undo = s.Want+other.Want, s.Undo+other.Undo
	if other.Role != "" && (s.Role == "" || sameWay(s.Want, other.Want)) {
		s.Role = other.Role
	}
}

func (m *movement) sidesByVessel() map[*vessel]int {
	byVessel := map[*vessel]int{}
	for i, s := range m.Sides {
		byVessel[s.vessel] = i
	}
	return byVessel
}

func (m *movement) ownSides() {
	for i := range m.Sides {
		m.Sides[i].movement, m.Sides[i].Vessel = m, m.Sides[i].vessel.ID
	}
}

// track makes a movement part of the window.
func (t *Translator) track(m *movement) {
	m.ownSides()
	for _, c := range m.Cites {
		t.window.operations[rowName{c.Table, c.Key}] = m
	}
	for _, u := range m.Undoes {
		t.window.undoing[u.Seq] = true
	}
	t.unsaved.movements[m] = struct{}{}
}

// await has an operation wait for its legs. It must not change until it is withdrawn.
func (t *Translator) await(m *movement) {
	t.track(m)
	for i := range m.Sides {
		s := &m.Sides[i]
		s.wanted = s.vessel.wanted.PushBack(s)
		s.vessel.awaited += s.net()
	}
	if m.isHalf() {
		m.half = t.window.halves.PushBack(m)
	}
}

func (t *Translator) withdraw(m *movement) {
	for i := range m.Sides {
		if s := &m.Sides[i]; s.wanted != nil {
			s.vessel.wanted.Remove(s.wanted)
			s.vessel.awaited, s.wanted = s.vessel.awaited-s.net(), nil
		}
	}
	if m.half != nil {
		t.window.halves.Remove(m.half)
		m.half = nil
	}
}

// claim gives a movement its legs, one for each side. Where there is none, it gets
// one that changed nothing: what the movement takes from that is read back later.
func (t *Translator) claim(m *movement, legs []*leg) {
	t.withdraw(m)
	// By three windows, every leg that it could be waiting for has been closed.
	m.Matched, m.Due = true, t.windows(3, m.At).Add(1)
	m.ownSides()
	t.touchMovement(m)
	t.window.matched = append(t.window.matched, m)
	for i, l := range legs {
		s := &m.Sides[i]
		if l == nil {
			at := *m.At
			at.N = t.number()
			l = t.newLeg(s.vessel, &at)
			l.Reading = true
			tx := t.enter(l.At, t.windows(1, m.At), l)
			t.schedule(deadline{due: tx.due, transaction: tx})
		}
		s.leg, s.Leg = l, l.N
		l.claims, l.unbooked, l.Claimed = append(l.claims, s), l.unbooked+1, l.Claimed+s.net()
		t.touchLeg(l)
	}
}

// touchMovement notes that a movement has changed. One that was never saved is
// tracked already, or will be if it has to wait.
func (t *Translator) touchMovement(m *movement) {
	if m.saved {
		t.unsaved.movements[m] = struct{}{}
	}
}

// retire takes a movement out of the window, booked or not.
func (t *Translator) retire(m *movement) {
	t.withdraw(m)
	m.done = true
	for _, c := range m.Cites {
		if name := (rowName{c.Table, c.Key}); t.window.operations[name] == m {
			delete(t.window.operations, name)
		}
	}
	for _, u := range m.Undoes {
		delete(t.window.undoing, u.Seq)
	}
	t.unsaved.movements[m] = struct{}{}
	if !m.saved {
		delete(t.unsaved.movements, m)
	}
}
