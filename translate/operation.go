package translate

import (
	"cmp"
	"fmt"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// state reads a row of a log.
func (t *Translator) state(in *mapping.Table, values capture.Row) (mapping.Statement, error) {
	return t.placeRead(in.Statement(t.mirror.Scope(values)))
}

// placeRead places what could be read of a row, and keeps the first error.
func (t *Translator) placeRead(st mapping.Statement, readErr error) (mapping.Statement, error) {
	st, err := t.placed(st)
	return st, cmp.Or(readErr, err)
}

// purgeRows is how many log rows a transaction that changes no volume must delete
// to count as housekeeping, without a look at what each row once booked.
const purgeRows = 1000

// importRows is how many it must write to count as an import or a migration. That
// is well above a topping of every barrel, whose volumes may follow in the next one.
const importRows = 200_000

// operations returns the movements that the transaction under way states.
func (t *Translator) operations(legs []*leg) []*movement {
	for _, table := range t.logged.Emptied {
		t.noteEmptied(table.Name, t.now.Time)
	}
	rows, deleted, changesVolumes := t.logged.End(), 0, len(legs) > 0
	for _, r := range rows {
		if r.Values == "" {
			deleted++
		}
	}
	if len(rows)-deleted > importRows && !changesVolumes {
		name := rows[0].Table.Name
		t.raise(Finding{Kind: MovedNothing, Time: t.now.Time, Table: name, Message: fmt.Sprintf(
			"One transaction wrote %d rows of %s and moved no stored volume, so it was taken for an import, and booked nothing.", len(rows)-deleted, name),
		}, nil, name, t.now.Position)
		return nil
	}
	purged := deleted >= purgeRows && (!changesVolumes || t.now.ofVersions()) || deleted > 0 && t.vanish(legs)
	var operations []*movement
	for i, r := range rows {
		var m *movement
		rows[i] = nil
		switch {
		case r.Values == "" && r.Inserted:
		case r.Values == "" && purged:
			t.noteEmptied(r.Table.Name, t.now.Time)
		case r.Inserted:
			m = t.inserted(r)
		default:
			m = t.amend(r)
		}
		if m != nil {
			operations = append(operations, m)
		}
	}
	return operations
}

// operation returns the movement that a row states, or nil. A doubtful row is one
// that was updated and may be an old one, so no finding is raised about it.
func (t *Translator) operation(r *mapping.LogRow, doubtful bool) *movement {
	st, err := t.placeRead(t.mirror.Statement(r))
	if err == nil && st.Reverses != "" {
		if m, whole := t.counterEntry(r, st); whole {
			return m
		}
	}
	problem := Finding{Time: t.now.Time, Table: r.Table.Name, Key: r.Key}
	switch {
	case err != nil:
		problem.Kind, problem.Message = Unbookable, fmt.Sprintf("Row %s of %s states nothing: %s.", r.Key, r.Table.Name, err)
	case st.Code == "":
		return nil
	case st.Kind == "":
		problem.Kind, problem.Message = UnknownCode, fmt.Sprintf(
			"Row %s of %s has the code %.60q, so it states nothing. Under `kinds`, give that code a kind or `ignore`.", r.Key, r.Table.Name, st.Code)
	default:
		m := t.stated(st)
		// The key is taken from the packed values, so that it keeps no larger buffer of the source's alive.
		m.Doubtful, m.Cites = doubtful || m.Reverses != "", []citation{{
			Table: r.Table.Name, Key: r.Table.KeyOf(r.Values.Unpack()), table: r.Table, values: r.Values, volume: st.Volume.Text, unit: st.Volume.Unit,
		}}
		return m
	}
	if !doubtful || err != nil && t.ofFile() {
		t.raise(problem, t.named(cmp.Or(st.From, st.To)), r.Table.Name, r.Key)
	}
	return nil
}

// named returns the vessel that an operation names, or nil.
func (t *Translator) named(at mapping.Target) *vessel {
	if s := t.referredTo(t.vessels, at); s != nil {
		return t.vessel(s)
	}
	return nil
}

func (t *Translator) stated(st mapping.Statement) *movement {
	m := &movement{
		N: t.number(), At: t.now, Due: t.windows(1, t.now), Kind: st.Kind, Said: st.Said,
		Volume: st.Volume.Volume, Loss: st.Loss.Volume, Metered: st.Volume.Volume != 0,
		Job: st.Job, Lot: st.Lot.Key, Reverses: st.Reverses, Unsure: st.Contrary() || st.Reverses != "",
	}
	// An operation may come before the first row of its vessel, so it is resolved.
	if st.From.Key != "" {
		m.Sides = append(make([]side, 0, 2), side{Role: from, vessel: t.vessel(t.resolve(t.vessels, st.From))})
	}
	if st.To.Key != "" && st.To != st.From {
		m.Sides = append(m.Sides, side{Role: to, vessel: t.vessel(t.resolve(t.vessels, st.To))})
	}
	m.Back = m.Kind.Flow() == ledger.FlowBetween && (st.Reverses != "" || st.Negative && len(m.Sides) == 2)
	m.size(m.Volume)
	t.addGroups(m, st)
	onlyLoses := m.Kind.InPlace() && m.Volume == 0 && m.Loss > 0
	switch {
	case len(m.Sides) == 1 && !m.Grouped && (st.To == st.From || onlyLoses):
		m.keepInPlace()
	case st.Contrary() && st.Surely:
		m.turn()
	}
	return m
}
