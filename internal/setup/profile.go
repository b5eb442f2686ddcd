package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A profile writes the mapping of a general stock system, if the app is that one. It returns
// where the volumes are taken from, or else nothing.
type profile func(context.Context, *investigation, *document) (volumes string)

var profiles = []profile{tryton, odoo, erpnext, dolibarr}

// at returns the column of a path such as "stock_move.product", or nil.
func (a *App) at(path string) *column {
	name, column, _ := strings.Cut(path, ".")
	if t := a.table(name); t != nil {
		return t.named(column)
	}
	return nil
}

func (a *App) has(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return a.at(path) == nil })
}

// join says that a column refers to a table, and returns it.
func (a *App) join(path, table string) *column {
	c := a.at(path)
	c.target = a.table(table).key
	return c
}

// deepenNamed reads more of the tables that a profile judges by.
func (a *App) deepenNamed(ctx context.Context, names ...string) {
	a.deepen(ctx, filter(collect(names, a.table), func(t *table) bool { return t != nil }))
}

// get looks a column up by its name.
func (c *column) get(name string) *column { return c.lookUp(c.target.table.named(name)) }

// set adds some fields, each as its key and then its expression.
func (e *entry) set(pairs ...string) *entry {
	for pair := range slices.Chunk(pairs, 2) {
		e.text(pair[0], pair[1])
	}
	return e
}

// because is [entry.remark], in a chain.
func (e *entry) because(why string) *entry {
	e.remark(why)
	return e
}

func (e *entry) withKinds(pairs ...string) *entry {
	e.nest("kinds", new(entry).set(pairs...).settings)
	return e
}

// shelves is where a system's goods lie.
type shelves struct {
	// article is a reference of some table, and figure its quantity.
	article, figure *column
	// name is a place's, and liquid says that a row is in a unit of volume. own is nil if every place is the winery's.
	name        *column
	liquid, own func(row int) bool
}

// wineOnly returns a function that spells, for a reference to an article, that it is none of the supplies. Its text begins with &&, or is empty.
func (in *investigation) wineOnly(s shelves) func(article string) string {
	g := goods{article: s.article}
	for row, figure := range s.figure.numbers() {
		g.place = append(g.place, s.name.values[row])
		g.present, g.liquid = append(g.present, figure != 0 && (s.own == nil || s.own(row))), append(g.liquid, s.liquid(row))
	}
	g.isVessel = func(place string) bool { return in.speech.PhraseOf(place).Has(vocabulary.Vessel) }
	if in.stock != nil {
		g.reported = func(place string) bool { return in.stock.line(place) >= 0 }
	}
	by, values := in.supplies(g)
	return func(article string) string {
		switch {
		case by == nil:
			return ""
		case by != by.table.key:
			article = lookupExpr(by, article)
		}
		return " && " + article + " not in [" + strings.Join(by.literals(values), ", ") + "]"
	}
}

// volumeUnits are the units of a system that converts within a category.
type volumeUnits struct {
	table *table
	// category is the column that all units of volume have the same value in, and litre the row of that unit.
	category *column
	// categoryOf reads that column for the unit with some key.
	categoryOf func(key string) string
	litre      int
	// odd are the keys of units of volume that do not count, such as a bottle.
	odd []string
}

// findVolumeUnits asks about each unit of the litre's category that is in use, and is no measure that we know.
func (in *investigation) findVolumeUnits(used, category *column) *volumeUnits {
	t := used.target.table
	u := &volumeUnits{table: t, category: category, litre: slices.IndexFunc(t.key.values, func(key string) bool { return in.unitSize(used, key) == 1 })}
	u.categoryOf = func(key string) string { return lookupExpr(category, key) }
	if u.litre < 0 {
		return nil
	}
	odd := filter(used.distinct(), func(key string) bool { return u.has(key) && in.unitSize(used, key) == 0 })
	if len(odd) == 0 {
		return u
	}
	text := fmt.Sprintf("These units of volume are in use too: %s. Is bulk wine counted in them?", some(quoted(collect(odd, used.captionOf))))
	if in.ask(text, "take them out of each `where`", "no", "yes") == 0 {
		u.odd = odd
	}
	return u
}

func (u *volumeUnits) has(key string) bool {
	row := u.table.key.row(key)
	return row >= 0 && u.category.values[row] == u.category.values[u.litre] && !slices.Contains(u.odd, key)
}

// isVolume spells that the unit with some key is one of them.
func (u *volumeUnits) isVolume(key string) string {
	condition := u.categoryOf(key) + " == " + u.category.literals(u.category.values[u.litre : u.litre+1])[0]
	if u.odd != nil {
		condition += " && " + grouped(key) + " not in [" + strings.Join(u.odd, ", ") + "]"
	}
	return condition
}

// factor reads a unit's factor, and returns the litre's too.
func (u *volumeUnits) factor(key string) (expr string, ofLitre float64) {
	factor := u.table.named("factor")
	return lookupExpr(factor, key), factor.numbers()[u.litre]
}
