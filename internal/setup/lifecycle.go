package setup

import (
	"slices"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A lifecycle is the words by which a table says that a row does not count.
type lifecycle struct {
	// gone names a flag or a state, and goneAt a time. kept and keptAt are their opposites.
	gone, goneAt, kept, keptAt vocabulary.Words
}

var (
	// deletions are all that hides a vessel: one that is out of service may still hold wine.
	deletions = lifecycle{gone: vocabulary.Deleted, goneAt: vocabulary.Deleted}
	// endings close a row of contents, a lot or a stay.
	endings = lifecycle{
		gone: vocabulary.Union(vocabulary.Deleted, vocabulary.Ended), goneAt: vocabulary.Union(vocabulary.Deleted, vocabulary.Until), kept: vocabulary.Open,
	}
	// cancellations mark work that was not done.
	cancellations = lifecycle{
		gone: vocabulary.Union(vocabulary.Deleted, vocabulary.Planned), goneAt: vocabulary.Deleted,
		kept: vocabulary.Union(vocabulary.Done, vocabulary.Open), keptAt: vocabulary.Done,
	}
)

// ofTheRow are the words that may stand beside an end, if that is the row's own.
var ofTheRow = vocabulary.Union(vocabulary.When, vocabulary.Open, vocabulary.Hold, vocabulary.Lot, vocabulary.Vessel, vocabulary.Log)

const byName = "by its name"

// retired returns the conditions under which, by their names, some columns say that a row does not count.
func (a *App) retired(columns []*column, life lifecycle) (all []*condition) {
	hasState := slices.ContainsFunc(columns, func(c *column) bool {
		return c.words.Has(vocabulary.State) && a.retiredState(spelledOut(c), life) != nil
	})
	for _, c := range columns {
		var found *condition
		switch {
		case c.isTime() && c.words.Has(vocabulary.Planned, vocabulary.Expected, vocabulary.Fermentation):
		case !c.isTime() && c.words.Has(vocabulary.Note, vocabulary.Person):
		case c.isTime() || c.isText() && len(c.counts) == 0 && c.words.Has(vocabulary.Deleted):
			found = retiredAt(c, life, hasState)
		case c.words.Has(vocabulary.State):
			found = a.retiredState(spelledOut(c), life)
		case isFlag(c) && c.words.Has(life.gone):
			found = raised(c)
		case c.via != nil && c.words.Has(vocabulary.Open): // Old work stands when its season or its article is no longer active.
		case isFlag(c) && c.words.Has(life.kept) && len(c.counts) > 0 && len(c.words.Without(life.kept, vocabulary.Lot, vocabulary.Vessel)) <= 1:
			found = raised(c).opposite()
		}
		// A condition that hides every row is about something else.
		if found != nil && (c.table.rows == 0 || slices.Contains(found.hits, false)) {
			all = append(all, found.because(byName))
		}
	}
	return all
}

func retiredAt(c *column, life lifecycle, hasState bool) *condition {
	far := func(value string) bool { return value >= "2099" && !isNumber(value) }
	past := func(value string) bool { return value != "" && !far(value) }
	switch {
	case c.words.Has(life.keptAt) && !hasState && (c.given() < c.table.rows || c.table.first(named(vocabulary.Planned)) != nil):
		return whereSet(c).opposite()
	case !c.words.Has(life.goneAt):
		return nil
	case !c.words.Has(life.gone) && !c.words.Only(life.goneAt, ofTheRow):
		return nil // The end of the picking is not that of the wine.
	case c.counts["infinity"] > 0:
		return pick(c, past, "string("+c.expr+`) != "infinity"`, "string("+c.expr+`) == "infinity"`)
	case c.share(far) > 0 && c.isText():
		return pick(c, past, "("+c.expr+` ?? "9") < "2099"`, "("+c.expr+` ?? "9") >= "2099"`)
	case c.share(far) > 0: // Some apps write a far date for "not yet".
		open := "(" + c.expr + " == nil || " + c.expr + ` > date("2098-12-31"))`
		return pick(c, past, "!"+open, open)
	}
	return whereSet(c)
}

// retiredState names the states that count only if all others are known not to, since an unknown one may well hold wine.
func (a *App) retiredState(state *column, life lifecycle) *condition {
	values := inOrder(append(state.firstValues(), state.origin.choices...))
	gone, kept := a.saying(values, life.gone), a.saying(values, life.kept)
	if done := a.saying(values, life.keptAt); len(done) > 0 {
		return amongst(state, done).opposite()
	}
	// A document that is opened and closed does its work when it is closed.
	if closed := a.saying(values, vocabulary.Ended); life.keptAt != nil && len(closed) > 0 && len(closed)+len(kept)+len(gone) == len(values) {
		return amongst(state, closed).opposite()
	}
	switch {
	case len(kept) > 0 && len(gone) > 0 && len(kept)+len(gone) == len(values) && life.keptAt == nil:
		return amongst(state, kept).opposite()
	case len(gone) > 0:
		return amongst(state, gone)
	}
	return nil
}

// saysNo has how flags say no. Each language has its own letter for yes, and nearly all have N for no.
func saysNo(value string) bool {
	return slices.Contains([]string{"", "0", "f", "false", "n", "no", "non", "nein", "nao", "ne", "nem"}, fold.Word(value))
}

func isFlag(c *column) bool {
	if c.typ == capture.Bool {
		return true
	}
	short := c.all(func(value string) bool {
		return len(value) <= 5 && (!isNumber(value) || slices.Contains([]string{"0", "1", "-1"}, value))
	})
	return short && c.target == nil && !soundsLikeVolume(c) && len(filter(c.distinct(), func(value string) bool { return !saysNo(value) })) <= 1
}

// raised picks the rows in which a flag says yes.
func raised(c *column) *condition {
	yes := filter(c.distinct(), func(value string) bool { return !saysNo(value) })
	switch {
	case len(yes) > 0:
		return equals(c, yes[0])
	case c.typ == capture.Bool:
		return equals(c, "true")
	}
	no := c.literals(append(c.distinct(), "0"))[0]
	if c.isText() && len(c.counts) == 0 {
		no = `""`
	}
	either := "(" + c.expr + " ?? " + no + ")"
	return pick(c, func(string) bool { return false }, either+" != "+no, either+" == "+no)
}
