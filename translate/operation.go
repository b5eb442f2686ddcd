package translate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

// operationSource is a compiled [OperationTable].
type operationSource struct {
	where, kind, volume, loss *field
	kinds                     map[string]ledger.Kind
	from, to                  link
	gauge                     gauge
	remarks                   remarkFields
}

// kindOf returns the kind that one of the app's codes stands for, if any.
func (source *operationSource) kindOf(code string) ledger.Kind {
	if kind, known := source.kinds[code]; known {
		return kind
	}
	if kind := ledger.Kind(strings.ToLower(code)); kind == ignore || works[kind].flow != 0 {
		return kind
	}
	return ""
}

// statement is what one row of the app's log says. The zero statement is nothing.
type statement struct {
	code         string
	kind         ledger.Kind // empty if the code is unknown
	from, to     target
	volume, loss figure
	said         remarks
}

// state reads a row of a log by the first source whose filter admits it.
func (t *Translator) state(table *table, values capture.Row) (statement, error) {
	s := t.mirror.scope(values)
	for _, source := range table.operations {
		if admitted, err := source.where.admits(s); err != nil {
			return statement{}, err
		} else if !admitted {
			continue
		}
		var st statement
		var errs [5]error
		var code capture.Value
		code, errs[0] = source.kind.value(s)
		st.code = cmp.Or(strings.TrimSpace(code.Text), "NULL")
		if st.kind = source.kindOf(st.code); st.kind == ignore {
			break
		}
		st.from, errs[1] = source.from.read(s)
		st.to, errs[2] = source.to.read(s)
		st.volume, errs[3] = source.gauge.read(s, source.volume)
		st.loss, errs[4] = source.gauge.read(s, source.loss)
		st.said = source.remarks.read(s)
		st, err := t.placed(st.oriented())
		return st, cmp.Or(cmp.Or(errs[:]...), err)
	}
	return statement{}, nil
}

// oriented makes the figures positive, and the vessels those that the kind needs.
// Logs with a row per leg name one vessel, and give its direction by a sign.
func (st statement) oriented() statement {
	switch works[st.kind].flow {
	case between:
		if st.volume.Volume < 0 {
			st.from, st.to = st.to, st.from
		}
	case inward:
		st.from, st.to = target{}, cmp.Or(st.to, st.from)
	case outward, remark:
		st.from, st.to = cmp.Or(st.from, st.to), target{}
	}
	st.volume.Volume, st.loss.Volume = st.volume.Volume.Abs(), st.loss.Volume.Abs()
	return st
}

// logged gathers the net changes of the app's logs in the transaction under way.
type logged struct {
	rows []*loggedRow
	byID map[rowID]*loggedRow
}

type loggedRow struct {
	table       *table
	key, oldKey string
	values      packed // empty if deleted
	inserted    bool
}

func (l *logged) take(table *table, change capture.Change) {
	if change.Op == capture.Truncate {
		return // Emptying the log reverses nothing.
	}
	if l.byID == nil {
		l.byID = map[rowID]*loggedRow{}
	}
	id := rowID{table.index, table.keyBefore(change)}
	r := l.byID[id]
	if r == nil {
		id.key = strings.Clone(id.key) // as in the mirror
		r = &loggedRow{table: table, key: id.key, oldKey: id.key, inserted: change.Op == capture.Insert}
		l.rows, l.byID[id] = append(l.rows, r), r
	}
	if change.Op == capture.Delete {
		r.values = ""
		return
	}
	values := fill(fill(change.New, r.values.unpack()), change.Old)
	r.values = table.pack(values)
	if moved := keyOf(values, table.key); moved != id.key {
		r.key = strings.Clone(moved)
		delete(l.byID, id)
		l.byID[rowID{table.index, r.key}] = r
	}
}

// end returns the rows, and makes ready for the next transaction.
func (l *logged) end() (rows []*loggedRow) {
	if rows, l.rows = l.rows, nil; len(rows) > usualSize {
		l.byID = nil
	}
	clear(l.byID)
	return rows
}

// purgeRows is how many log rows a transaction that changes no volume must delete
// to count as housekeeping, without a look at what each row once booked.
const purgeRows = 1000

// importRows is how many it must write to count as an import or a migration. That
// is well above a topping of every barrel, whose volumes may follow in the next one.
const importRows = 200_000

// operations returns the movements that the transaction under way states.
func (t *Translator) operations(changesVolumes bool) []*movement {
	rows, deleted := t.logged.end(), 0
	for _, r := range rows {
		if r.values == "" {
			deleted++
		}
	}
	if len(rows)-deleted > importRows && !changesVolumes {
		name := rows[0].table.name
		t.raise(Finding{Kind: MovedNothing, Time: t.now.Time, Table: name, Message: fmt.Sprintf(
			"One transaction wrote %d rows of %s and moved no stored volume, so it was taken for an import, and booked nothing.", len(rows)-deleted, name),
		}, nil, name, t.now.Position)
		return nil
	}
	var operations []*movement
	for i, r := range rows {
		var m *movement
		switch rows[i] = nil; {
		case r.values == "" && (r.inserted || deleted >= purgeRows && (!changesVolumes || t.now.ofVersions())):
		case r.inserted:
			m = t.operation(r, false)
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
func (t *Translator) operation(r *loggedRow, doubtful bool) *movement {
	values := r.values.unpack()
	st, err := t.state(r.table, values)
	problem := Finding{Time: t.now.Time, Table: r.table.name, Key: r.key}
	switch {
	case err != nil:
		problem.Kind, problem.Message = Unbookable, fmt.Sprintf("Row %s of %s states nothing: %s.", r.key, r.table.name, err)
	case st.code == "":
		return nil
	case st.kind == "":
		problem.Kind, problem.Message = UnknownCode, fmt.Sprintf(
			"Row %s of %s has the code %.60q, so it states nothing. Under `kinds`, give that code a kind or `ignore`.", r.key, r.table.name, st.code)
	default:
		m := t.stated(st)
		// The key is taken from the packed values, so that it keeps no larger buffer of the source's alive.
		m.Doubtful, m.Cites = doubtful, []citation{{
			Table: r.table.name, Key: keyOf(values, r.table.key), table: r.table, values: r.values, volume: st.volume.Text, unit: st.volume.Unit,
		}}
		return m
	}
	if !doubtful || err != nil && t.ofFile() {
		t.raise(problem, t.named(cmp.Or(st.from, st.to)), r.table.name, r.key)
	}
	return nil
}

// named returns the vessel that an operation names, or nil.
func (t *Translator) named(at target) *vessel {
	if s := t.referredTo(t.vessels, at); s != nil {
		return t.vessel(s)
	}
	return nil
}

func (t *Translator) stated(st statement) *movement {
	m := &movement{
		N: t.number(), At: t.now, Due: t.windows(1, t.now), Kind: st.kind, Said: st.said,
		Volume: st.volume.Volume, Loss: st.loss.Volume, Metered: st.volume.Volume != 0,
	}
	// An operation may come before the first row of its vessel, so it is resolved.
	if st.from.Key != "" {
		m.Sides = append(make([]side, 0, 2), side{Role: from, vessel: t.vessel(t.resolve(t.vessels, st.from))})
	}
	if st.to.Key != "" && st.to != st.from {
		m.Sides = append(m.Sides, side{Role: to, vessel: t.vessel(t.resolve(t.vessels, st.to))})
	}
	onlyLoses := works[m.Kind].inPlace && m.Volume == 0 && m.Loss > 0
	if m.size(m.Volume); len(m.Sides) == 1 && (st.to == st.from || onlyLoses) {
		m.keepInPlace()
	}
	return m
}
