package setup

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// largestBarrel is a demi-muid, in litres.
const largestBarrel = "600"

const rulesComment = "Rules apply where the app stated nothing, and the first match wins. Keep them narrow: " +
	"what no rule claims is an adjust, which is better than a wrong movement."

// starterRules is what the first rules go by.
type starterRules struct {
	app     *App
	classes []string
	// sizeOnly says that some vessels have a capacity and no class, and notes that the volumes have notes.
	sizeOnly, notes bool
	// unsized says that some vessels have neither.
	unsized bool
	// unloggedReceipts says that the app logs what moves between vessels, and not what comes in.
	unloggedReceipts bool
}

func (a *account) rules() starterRules {
	noted := func(s *store) bool { return s.rows.first((*column).isText, named(vocabulary.Note)) != nil }
	r := starterRules{app: a.App, notes: slices.ContainsFunc(a.stores, noted)}
	for _, t := range a.tables() {
		class, constant := a.classOf(t)
		r.note(class, a.room.columns[a.listed(t)])
		r.classes = append(r.classes, constant)
	}
	r.unloggedReceipts = len(a.stores) > 0 && a.logsOnlyTransfers()
	// Where the app logs its work, what it does not log is no receipt and no bottling.
	if a.replayed.bearsOut() || len(a.stores) == 0 {
		r.classes = a.saying(r.classes, vocabulary.Barrel)
	}
	return r
}

// note takes in the columns of a table of vessels, either of which may be nil.
func (r *starterRules) note(class, capacity *column) {
	r.sizeOnly = r.sizeOnly || capacity != nil && class == nil
	r.unsized = r.unsized || capacity == nil && class == nil
	if class != nil && len(class.counts) <= mostValues {
		r.classes = append(r.classes, class.distinct()...)
	}
}

// entries returns rules for the sorts of vessel that were seen, and for notes if the volumes have any.
func (r starterRules) entries() (rules []*entry) {
	add := func(name, why, when string, kind ledger.Kind, reason string) {
		e := &entry{}
		e.text("name", name)
		e.remark(why)
		e.text("when", when)
		e.text("kind", string(kind))
		e.text("reason", reason)
		rules = append(rules, e)
	}
	if to := r.isBarrel("to"); to != "" {
		add("barrel topping", "a little wine into barrels that were not empty",
			"from != nil && "+to+" && to.litres > 0 && litres <= 100", ledger.KindTop, "")
		add("angels share", "the ullage of a barrel, typed before it is topped",
			r.isBarrel("from")+" && to == nil && litres <= 5", "", "evaporation")
	} else if r.unsized {
		add("topping", "a little wine into a vessel that holds no more than a barrel",
			"from != nil && to != nil && to.litres <= "+largestBarrel+" && litres <= to.litres / 10", ledger.KindTop, "")
	}
	if r.notes {
		add("bottling by note", "a note counts only in the change that wrote it",
			`to == nil && note matches "(?i)^(bottled|abgefüllt|mise? en bouteille|embotellad|imbottigliat|engarrafad)"`, ledger.KindBottle, "")
		add("sample by note", "",
			`to == nil && litres <= 5 && note matches "(?i)sample|probe|échantillon|muestra|campione|amostra"`, ledger.KindSample, "")
	}
	if r.unloggedReceipts {
		add("first fill", "the app logs its transfers, and has no row for new wine",
			"from == nil && to.litres == 0 && litres >= 500", ledger.KindReceive, "")
	} else if to := r.hasClass("to", vocabulary.Fermenter); to != "" {
		add("press into fermenter", "only the press fills an empty fermenter",
			"from == nil && "+to+" && to.litres == 0 && litres >= 500", ledger.KindReceive, "")
	}
	if from := r.hasClass("from", vocabulary.Bottling); from != "" {
		add("bottling tank emptied", "only the line empties it",
			"to == nil && "+from+" && litres >= 0.99 * from.litres", ledger.KindBottle, "")
	}
	return rules
}

// hasClass is the condition that a side is of a class with one of these words, or
// nothing if no such class was seen.
func (r starterRules) hasClass(side string, words vocabulary.Words) string {
	classes := r.app.saying(inOrder(slices.Clone(r.classes)), words)
	if len(classes) == 0 {
		return ""
	}
	return isOneOf(side+".class", quoted(classes))
}

// isBarrel goes by the class or, where vessels have none, by the capacity.
func (r starterRules) isBarrel(side string) string {
	if byClass := r.hasClass(side, vocabulary.Barrel); byClass != "" || !r.sizeOnly {
		return byClass
	}
	return side + ".capacity != nil && " + side + ".capacity <= " + largestBarrel
}

// logsOnlyTransfers reports whether wine is logged between vessels, while less came in by the logs than a third of what is there.
func (a *account) logsOnlyTransfers() bool {
	var received, between float64
	for _, r := range a.read() {
		for m := range r.moves {
			received += points(m.from < 0 && m.to >= 0 && !m.still, m.volume)
			between += points(m.from >= 0 && m.to >= 0 && m.from != m.to && !m.still, 1)
		}
	}
	return between >= 2 && 3*received*a.factor < a.total()
}
