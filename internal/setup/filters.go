package setup

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A lifecycle is the words by which a table says that a row no longer counts.
type lifecycle struct {
	// gone names a flag or a state, and goneAt a time. kept is their opposite.
	gone, goneAt, kept vocabulary.Words
}

var (
	// deletions are all that hides a vessel: one that is out of service may still hold wine.
	deletions = lifecycle{gone: vocabulary.Deleted, goneAt: vocabulary.Deleted}
	// endings close a row of contents, a lot or a stay.
	endings = lifecycle{gone: vocabulary.Union(vocabulary.Deleted, vocabulary.Ended), goneAt: vocabulary.Union(vocabulary.Deleted, vocabulary.Until), kept: vocabulary.Open}
	// cancellations mark work that was not done.
	cancellations = lifecycle{gone: vocabulary.Union(vocabulary.Deleted, vocabulary.Planned), goneAt: vocabulary.Deleted}
)

// filter adds the condition on which a table's rows count.
func (e *entry) filter(t *table, life lifecycle) {
	if all := conditions(t, life); len(all) > 0 {
		e.text("where", strings.Join(all, " && "))
	} else {
		e.settings = append(e.settings, setting{}) // a place for the doubts
	}
	if state := t.first(named(vocabulary.State)); state != nil && life.kept != nil {
		if f := spelledOut(state); len(saying(f.distinct(), life.gone, life.kept)) < max(2, len(f.counts)) {
			e.doubt("%s holds %s. Under `where`, leave out each state in which the wine is no longer there.", state, some(quoted(f.distinct())))
		}
	}
	if tenant := t.first(named(vocabulary.Tenant), not(named(vocabulary.Name))); tenant != nil && len(tenant.counts) > 1 {
		e.doubt("%s may tell wineries apart. For a ledger of one alone, add to `where`: %s", tenant, own(tenant).is(tenant.distinct()[0]))
	}
}

func conditions(t *table, life lifecycle) (all []string) {
	for _, c := range t.columns {
		var condition string
		switch yes, isFlag := truth(c); {
		case c.isTime() && c.words.Has(life.goneAt) && !c.words.Has(vocabulary.Planned, vocabulary.Expected, vocabulary.Fermentation):
			condition = notYet(own(c))
		case isFlag && c.words.Has(life.gone):
			condition = own(c).isNot(yes)
		case isFlag && c.words.Has(life.kept) && !soundsLikeVolume(c):
			condition = own(c).is(yes)
		case c.words.Has(vocabulary.State):
			condition = inForce(spelledOut(c), life)
		}
		if condition != "" {
			all = append(all, condition)
		}
	}
	return all
}

// notYet is the condition that a time has not come. Some apps write a far date for that.
func notYet(end field) string {
	switch {
	case end.counts["infinity"] > 0:
		return `string(` + end.expr + `) == "infinity"`
	case end.share(func(value string) bool { return value >= "2099" }) > 0:
		return "(" + end.expr + " == nil || " + end.expr + ` > date("2098-12-31"))`
	}
	return end.expr + " == nil"
}

// truth returns how a column says yes, if it is a flag.
func truth(c *column) (yes string, isFlag bool) {
	values := c.distinct()
	switch c.typ {
	case capture.Bool:
		return "true", true
	case capture.Number: // Access writes -1.
		values = slices.DeleteFunc(values, func(value string) bool { return value == "0" })
		return append(values, "1")[0], len(values) == 0 || len(values) == 1 && strings.TrimPrefix(values[0], "-") == "1"
	}
	at := slices.IndexFunc(values, func(value string) bool {
		return slices.Contains(strings.Fields("1 x t true y yes j ja o oui s si sim"), fold.Word(value))
	})
	if at < 0 || len(values) > 2 {
		return "", false
	}
	return values[at], true
}

// inForce is the condition on a state. It names the open ones only if the sample has
// nothing but those and closed ones, since an unknown state may well hold wine.
func inForce(state field, life lifecycle) string {
	values := state.distinct()
	gone, kept := saying(values, life.gone), saying(values, life.kept)
	switch {
	case len(kept) > 0 && len(kept)+len(gone) == len(values):
		return state.is(kept...)
	case len(gone) > 0:
		return state.isNot(gone...)
	}
	return ""
}
