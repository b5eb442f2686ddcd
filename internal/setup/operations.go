package setup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// looksLikeLog reports whether a table's rows are work that was done, and not wine that is there.
func (c *cellar) looksLikeLog(t *table) bool {
	if t.words.Has(vocabulary.Hold, vocabulary.Lot) && len(conditions(t, endings)) > 0 && !t.words.Has(vocabulary.Log) {
		return false
	}
	code := codeColumn(t)
	// A history whose rows are closed and inserted again has the present in it.
	closesRows := code == nil && len(conditions(t, endings)) > len(conditions(t, deletions))
	namedLog := t.words.Has(vocabulary.Log) && !closesRows || vocabulary.KindIn(t.words) != ""
	hasCodes := code != nil && codeShare(spelledOut(code)) >= 0.5
	hasLegs := headerOf(t) != nil && sideOf(t).column != nil
	hasSides := c.vesselLink(t, leaving) != nil && c.vesselLink(t, entering) != nil
	return namedLog || hasCodes || hasLegs || hasSides
}

// headerOf returns the reference from a line of a job to the job, or nil.
func headerOf(t *table) *column {
	return t.first(canLookUp, func(c *column) bool {
		job := c.target.table
		return !job.words.Has(vocabulary.Class, vocabulary.Vessel, vocabulary.Lot, vocabulary.Person) && workTime(job) != nil && codeColumn(job) != nil
	})
}

// operationEntry returns nil unless a table is a log of work that moves wine.
func (c *cellar) operationEntry(t *table) *entry {
	header := headerOf(t)
	if c.stores(t) || slices.Contains(c.vessels, t) || t.words.Has(vocabulary.Aside) && !t.words.Has(vocabulary.Log) || header == nil && !c.looksLikeLog(t) {
		return nil
	}
	code, constant := spelledOut(codeColumn(t)), vocabulary.KindIn(t.words)
	if header != nil && (code.column == nil || code.column == sideOf(t).column) {
		code = jobField(header, codeColumn(header.target.table))
	}
	if constant != "" && code.column != nil && codeShare(code) == 0 && !t.words.Has(vocabulary.Log) {
		code = field{} // such as the type of filter
	}
	volume := cmp.Or(t.first(isVolume), t.first((*column).isFigure, soundsLikeVolume, named(vocabulary.Loss), func(*column) bool { return constant == ledger.KindLoss }))
	from, to, signed := c.sides(t, code, constant, volume)
	bottled := bottledLitres(t)
	if from == nil && to == nil || code.column == nil && (constant == vocabulary.Ignore || constant == "" && (from == nil || to == nil)) ||
		volume == nil && bottled == "" && (from == nil || to == nil) {
		return nil
	}

	e := &entry{}
	e.rows(t)
	if code.column != nil {
		e.kinds(code)
	} else {
		e.constant("kind", string(cmp.Or(constant, ledger.KindTransfer)))
	}
	if code.column == nil && constant == "" {
		e.doubt("Nothing says what work %s records, so each row was taken to be a transfer.", t.name)
	}
	c.link(e, "from", from)
	c.link(e, "to", to)
	for _, vessels := range c.vessels {
		if unsided := t.where(refersToOne(vessels), not(eitherSide)); len(unsided) > 1 {
			e.doubt("In %s, each of %s names a vessel. Say which is `from` and which is `to`.", t.name, columnNames(unsided))
		}
	}
	c.figures(e, t, volume, bottled, signed)
	e.remarks(t, workTime(t))
	if header != nil {
		if workTime(t) == nil {
			e.field("time", through(header, workTime(header.target.table)))
		}
		if who := operatorOf(header.target.table); operatorOf(t).column == nil && who.column != nil {
			e.field("operator", jobField(header, cmp.Or(header.target.table.first(refersToOne(who.table)), who.column)))
		}
	}
	e.filter(t, cancellations)
	return e
}

// jobField returns a column of a line's job, spelled out.
func jobField(header, c *column) field {
	if label := spelledOut(c); label.column != c {
		return field{label.column, lookUp(label.column, through(header, c).expr)}
	}
	return through(header, c)
}

// figures adds what was moved and lost, in the unit of the first.
func (c *cellar) figures(e *entry, t *table, volume *column, bottled string, signed bool) {
	unit := litres
	switch {
	case signed:
		e.text("volume", "abs("+own(volume).expr+")")
	case volume != nil:
		e.field("volume", own(volume))
	default:
		e.text("volume", bottled)
	}
	if volume != nil {
		c.measure(e, own(volume))
		unit, _ = unitIn(volume.words)
	}
	loss := t.first((*column).isFigure, named(vocabulary.Loss), not(named(vocabulary.OtherFigure)), func(c *column) bool { return c != volume })
	if loss == nil {
		return
	}
	if its, named := unitIn(loss.words); named && its != unit {
		e.text("loss", fmt.Sprintf("%s * %g", own(loss).expr, its.Litres/unit.Litres))
	} else {
		e.field("loss", own(loss))
	}
}

// bottledLitres returns bottles times their size, if a table has both.
func bottledLitres(t *table) string {
	size := t.first((*column).isFigure, not(named(vocabulary.Loss)), func(c *column) bool {
		return c.words.Has(vocabulary.Capacity, vocabulary.Format) || c.words.Has(vocabulary.Bottles) && soundsLikeVolume(c) && !c.words.Has(vocabulary.Amount)
	})
	count := t.first(named(vocabulary.Bottles), not((*column).isText), func(c *column) bool { return c != size && c.target == nil })
	if size == nil || count == nil {
		return ""
	}
	product := own(count).expr + " * " + own(size).expr
	unit, stated := unitIn(size.words)
	switch _, largest := size.bounds(); {
	case stated && unit == litres, !stated && largest > 0 && largest < 20:
		return product
	case slices.Contains(size.words, "cl"), !stated && largest > 0 && largest < 180:
		return product + " / 100"
	}
	return product + " / 1000"
}

// sideOf returns the field that says whether wine left a row's vessel or entered it.
func sideOf(t *table) field {
	return own(t.first((*column).isText, func(c *column) bool {
		values := c.distinct()
		return len(values) <= 2 && len(outgoing(values)) == 1 && len(outgoing(values))+len(incoming(values)) == len(values) &&
			(len(values) == 2 || c.words.Has(vocabulary.Side))
	}))
}

func outgoing(values []string) []string {
	return append(saying(values, vocabulary.Out), slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v != "-" })...)
}

func incoming(values []string) []string {
	return append(saying(values, vocabulary.In), slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v != "+" })...)
}

// sides returns the vessels that a log's wine left and entered. Where a row has one
// vessel, it is a leg: a column, the volume's sign or the kind says which.
func (c *cellar) sides(t *table, code field, constant ledger.Kind, volume *column) (from, to link, signed bool) {
	from, to = c.vesselLink(t, c.byIdentity(leaving)), c.vesselLink(t, c.byIdentity(entering))
	only := c.vesselLink(t, c.byIdentity(not(eitherSide)))
	switch side := sideOf(t); {
	case only == nil || from != nil && to != nil:
		return from, to, false
	case from != nil:
		return from, only, false
	case to != nil:
		return only, to, false
	case side.column != nil:
		out := outgoing(side.distinct())
		return only.onlyIf(side.is(out...)), only.onlyIf(side.isNot(out...)), false
	}
	if volume != nil && !volume.isText() {
		if least, _ := volume.bounds(); least < 0 {
			return only.onlyIf(own(volume).expr + " < 0"), only.onlyIf(own(volume).expr + " > 0"), true
		}
	}
	enters := func(kind ledger.Kind) bool { return kind == ledger.KindReceive || kind == ledger.KindTop }
	if code.column != nil {
		if in := slices.DeleteFunc(code.distinct(), func(value string) bool { return !enters(vocabulary.KindOf(value)) }); len(in) > 0 {
			return only.onlyIf(code.isNot(in...)), only.onlyIf(code.is(in...)), false
		}
	} else if enters(constant) {
		return nil, only, false
	}
	return only, nil, false
}
