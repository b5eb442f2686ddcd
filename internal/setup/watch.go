package setup

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// A lesson is a job that a person did in the app while it was watched, and the rows that it changed.
type lesson struct {
	work vocabulary.Work
	// litres is 0 if they did not say how much, and words are all that they said.
	litres float64
	words  string
	// changes has what the job did to each row of a column. An inserted row had nothing before, and a deleted one has nothing after.
	changes map[*column][]change
	// inserted has the keys of each table's new rows.
	inserted map[*table][]string
}

type change struct{ before, after string }

// BeginWatch reads each table as far as [App.Watch] will compare it.
func (a *App) BeginWatch(ctx context.Context) {
	a.deepen(ctx, top(len(a.tables), a.tables, func(t *table) float64 { return float64(t.promise()) }))
}

// ErrUnknownWork is returned for a description of a job that has no word for its work.
var ErrUnknownWork = errors.New("say one of receive, transfer, rack, blend, top, filter, fine, bottle, dispatch, sample, loss, dip, treatment or undo")

// Watch reads the tables again after a person has done a job, and learns from what changed. They say
// what it was, as in "rack 1200 L from T1 to T2". It returns the names of the tables that changed.
func (a *App) Watch(ctx context.Context, said string) (changed []string, err error) {
	verb, _, _ := strings.Cut(strings.TrimSpace(said), " ")
	works := a.speech.WorksIn(verb)
	if works == nil {
		works = a.speech.WorksIn(said)
	}
	if works == nil {
		return nil, ErrUnknownWork
	}
	l := &lesson{work: works[0], litres: a.litresIn(said), words: " " + plainName(said) + " "}
	l.changes, l.inserted = map[*column][]change{}, map[*table][]string{}
	for _, t := range filter(a.tables, func(t *table) bool { return t.complete }) {
		if l.compare(t, func() { a.read(ctx, t, mostRows) }) {
			changed = append(changed, t.name)
		}
	}
	if changed != nil {
		a.lessons = append(a.lessons, l)
	}
	return changed, ctx.Err()
}

var spokenVolume = pattern(`(?:^|\s)(\d+(?:\.\d{1,2})?) ?(\pL+)`)

func (a *App) litresIn(said string) float64 {
	for _, match := range spokenVolume().FindAllStringSubmatch(said, -1) {
		if n, _ := number(match[1]); a.sizeOf(match[2]) > 0 {
			return n * a.sizeOf(match[2])
		}
	}
	return 0
}

// compare notes how a table differs once it has been read again, and reports whether it does.
func (l *lesson) compare(t *table, readAgain func()) (differs bool) {
	before, gone := collect(t.columns, func(c *column) []string { return c.values }), map[string]int{}
	for row := range t.rows {
		gone[t.rowKey(row)] = row
	}
	readAgain()
	note := func(was, now int) {
		for i, c := range t.columns {
			var ch change
			if was >= 0 {
				ch.before = before[i][was]
			}
			if now >= 0 {
				ch.after = c.values[now]
			}
			if ch.before != ch.after {
				l.changes[c], differs = append(l.changes[c], ch), true
			}
		}
	}
	seen := map[string]bool{}
	for row := range t.rows {
		key := t.rowKey(row)
		was, existed := gone[key]
		if !existed && !seen[key] {
			was, l.inserted[t] = -1, append(l.inserted[t], key)
		}
		if !seen[key] {
			note(was, row)
		}
		seen[key] = true
		delete(gone, key)
	}
	for _, was := range slices.Sorted(maps.Values(gone)) {
		note(was, -1)
	}
	return differs
}

func (l *lesson) movesWine() bool { return l.work != vocabulary.Ignore }

// watchedStore is what the watched jobs say of a figure: the true volume changes with each of them, and is typed over.
func (a *App) watchedStore(volume *column, at *spot) (score float64) {
	lessons := filter(a.lessons, (*lesson).movesWine)
	for _, l := range lessons {
		changes := l.changes[volume.origin]
		switch {
		case slices.ContainsFunc(changes, func(ch change) bool { return ch.before != "" }):
			score += 5
		case slices.ContainsFunc(volume.table.columns, func(c *column) bool { return at.uses(c) && l.changes[c] != nil }):
		default:
			score -= 6
		}
	}
	return score / float64(max(1, len(lessons)))
}

// watchedSize returns the unit in which a figure changed by the litres that were said, or 0.
func (a *App) watchedSize(figure *column) float64 {
	for _, l := range filter(a.lessons, func(l *lesson) bool { return l.litres > 0 }) {
		for _, ch := range l.changes[figure.origin] {
			before, _ := number(ch.before)
			after, _ := number(ch.after)
			if size := best(sizes, func(size float64) float64 { return 0.08 - math.Abs(math.Abs(after-before)*size/l.litres-1) }); size > 0 {
				return size
			}
		}
	}
	return 0
}

// wasNamed reports whether the person spoke of one of a column's values, as they would of a vessel.
func (a *App) wasNamed(c *column) bool {
	return c.worded && slices.ContainsFunc(a.lessons, func(l *lesson) bool {
		return c.share(func(name string) bool { return len(name) > 1 && strings.Contains(l.words, " "+plainName(name)+" ") }) > 0
	})
}

// wasWritten reports whether a job that moved wine added a row with a figure to a table.
func (a *App) wasWritten(t *table) bool {
	return slices.ContainsFunc(a.lessons, func(l *lesson) bool {
		return l.movesWine() && l.inserted[t] != nil && t.first((*column).isFigure, func(c *column) bool { return l.changes[c] != nil }) != nil
	})
}

// taught returns the work of the jobs that wrote a code into a log or, without a code, any row. That is nil unless they agree.
func (a *App) taught(t *table, code *column, value string) (works []vocabulary.Work) {
	for _, l := range filter(a.lessons, func(l *lesson) bool { return l.inserted[t] != nil && l.work != vocabulary.Reversed }) {
		var written []string
		if code != nil {
			written = l.wrote(code)
		}
		if code != nil && !slices.Contains(written, value) || slices.Contains(works, l.work) {
			continue
		}
		if works != nil {
			return nil
		}
		works = []vocabulary.Work{l.work}
		// A job's other rows, such as that of its lees, keep what their own words say.
		if code != nil && len(inOrder(written)) > 1 {
			works = append(works, a.worksIn(code, value)...)
		}
	}
	return works
}

// watchedUndoing returns the marks that a log's rows got when the person took work back.
func (a *App) watchedUndoing(log *log) (hidden []*condition) {
	for _, l := range filter(a.lessons, func(l *lesson) bool { return l.work == vocabulary.Reversed && l.inserted[log.table] == nil }) {
		for _, c := range filter(log.columns(), (*column).isMark, not(named(vocabulary.Changed))) {
			switch ch := firstOf(l.changes[c.origin]); {
			case ch.after == "":
			case !c.isTime():
				hidden = append(hidden, equals(c, ch.after).because("it was set when you took a job back"))
			case ch.before == "":
				hidden = append(hidden, whereSet(c).because("it was set when you took a job back"))
			}
		}
	}
	return hidden
}

// newRows returns the rows that the job added to a table.
func (l *lesson) newRows(t *table) (rows []int) {
	for row := range t.rows {
		if l.inserted[t] != nil && slices.Contains(l.inserted[t], t.rowKey(row)) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (l *lesson) wrote(c *column) []string {
	return collect(l.newRows(c.table), func(row int) string { return c.values[row] })
}

// tellsJobsApart reports whether the watched jobs wrote the same into a column just if they were the same work.
func (a *App) tellsJobsApart(c *column) bool {
	works := map[string]vocabulary.Work{}
	for _, l := range filter(a.lessons, func(l *lesson) bool { return l.inserted[c.table] != nil }) {
		written := strings.Join(inOrder(l.wrote(c)), "\x00")
		if work, known := works[written]; written == "" || known && work != l.work {
			return false
		}
		works[written] = l.work
	}
	distinct := slices.Compact(slices.Sorted(maps.Values(works)))
	return len(works) > 1 && len(distinct) == len(works)
}

// watchedWay counts the watched rows that, in a shape, go the way that the person said, less those that do not.
func (c *cellar) watchedWay(t *table, s shape) (score float64) {
	for _, l := range c.lessons {
		spoken := func(vessel int) int { return strings.Index(l.words, " "+plainName(c.names[vessel])+" ") }
		for _, row := range l.newRows(t) {
			from, to, flow := s.from.vessel(row), s.to.vessel(row), ledger.Kind(l.work).Flow()
			switch {
			case s.from == nil:
			case from >= 0 && to >= 0 && min(spoken(from), spoken(to)) >= 0:
				score += float64(cmp.Compare(spoken(to), spoken(from)))
			case flow == ledger.FlowOut:
				score += points(to < 0, 1) - points(from < 0, 1)
			case flow == ledger.FlowIn:
				score += points(from < 0, 1) - points(to < 0, 1)
			}
		}
	}
	return score
}
