package setup

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// goods are the rows of a general stock system, in which wine lies beside corks and cleaners.
type goods struct {
	// article refers to what each row is of, and place has where that lies, or "".
	article *column
	place   []string
	// liquid marks the rows that are in a unit of volume, and present those that have any quantity.
	liquid, present []bool
	// isVessel says that a place is sure to be for wine. reported, which may be nil, says that the stock report has wine there.
	isVessel, reported func(place string) bool
}

// settleGoods leaves out what is counted in litres, and is no wine.
func (a *account) settleGoods() {
	var g goods
	var units *unitColumn
	var figures []float64
	var at *spot
	if len(a.stores) > 0 {
		units, figures, at = a.stores[0].units, a.stores[0].volume.numbers(), a.stores[0].spot
	} else {
		r := a.read()[0]
		units, figures, at = r.quantity.units, r.quantity.figure.numbers(), r.to
	}
	if !units.mixed() {
		return
	}
	g.article = units.via
	if g.article == nil {
		g.article = units.table.first(canLookUp, not(at.uses), func(c *column) bool { return c.target.table.words.Has(vocabulary.Article) })
	}
	if g.article == nil {
		return
	}
	vessel := map[string]int{}
	for row, figure := range figures {
		place := ""
		if v := at.at[row]; v >= 0 {
			place = strconv.Itoa(v)
			vessel[place] = v
		}
		g.place, g.present, g.liquid = append(g.place, place), append(g.present, figure != 0), append(g.liquid, units.sizes[units.values[row]] > 0)
	}
	g.isVessel = func(place string) bool {
		return a.room.of[vessel[place]] > 0 || a.speech.PhraseOf(a.names[vessel[place]]).Has(vocabulary.Vessel)
	}
	if a.stocked != nil {
		g.reported = func(place string) bool { return a.stocked.lists(vessel[place]) && a.stocked.want[vessel[place]] > 0 }
	}
	if by, values := a.supplies(g); by != nil {
		a.hideEverywhere(by, values, "supplies that are counted by volume")
	}
}

// supplies returns the articles that are counted by volume and are no wine, as values of a column of their table.
func (in *investigation) supplies(g goods) (by *column, values []string) {
	articles := g.article.target.table
	storeRoom, places := map[string]bool{}, map[string][]string{}
	for row, place := range g.place {
		switch article := g.article.values[row]; {
		case !g.present[row] || place == "":
		case !g.liquid[row]:
			storeRoom[place] = true
		case !slices.Contains(places[article], place):
			places[article] = append(places[article], place)
		}
	}
	var wines, others, doubtful []string
	for _, article := range slices.Sorted(maps.Keys(places)) {
		words := in.speech.PhraseOf(describeRow(articles, articles.key.row(article), 2))
		inCellar := slices.ContainsFunc(places[article], func(place string) bool { return !storeRoom[place] || g.isVessel(place) })
		switch {
		case words.Has(vocabulary.Supplies) && !words.Has(vocabulary.Drink):
			others = append(others, article)
		case inCellar || g.reported != nil && slices.ContainsFunc(places[article], g.reported):
			wines = append(wines, article)
		case g.reported != nil && !words.Has(vocabulary.Drink):
			others = append(others, article)
		default:
			doubtful = append(doubtful, article)
		}
	}
	if len(doubtful) > 0 {
		names := collect(doubtful, func(article string) string { return strconv.Quote(describeRow(articles, articles.key.row(article), 1)) })
		text := fmt.Sprintf("These are counted by volume, and lie only beside other goods: %s. Are they bulk wine?", some(names))
		if in.ask(text, "leave them out under each `where`, with "+g.article.isNot(doubtful...), "yes", "no") == 1 {
			others = append(others, doubtful...)
		}
	}
	if len(others) == 0 {
		return nil, nil
	}
	return sortedBy(articles, others, wines)
}

// sortedBy returns the group that tells some articles from the wines, since that also holds for new ones. Failing that it is their key.
func sortedBy(articles *table, others, wines []string) (by *column, values []string) {
	for _, group := range articles.where(named(vocabulary.Group, vocabulary.Class)) {
		of := func(article string) string { return group.values[articles.key.row(article)] }
		groups := inOrder(collect(others, of))
		if len(wines) > 0 && !slices.Contains(groups, "") &&
			!slices.ContainsFunc(wines, func(wine string) bool { return slices.Contains(groups, of(wine)) }) {
			return group, groups
		}
	}
	return articles.key, others
}

// describeRow returns what a row is called, and then what its template or its group is, to some depth.
func describeRow(t *table, row, depth int) string {
	if row < 0 {
		return ""
	}
	var texts []string
	for _, c := range t.columns {
		switch {
		case c.isText() && c.target == nil && c.words.Has(vocabulary.Name, vocabulary.Description, vocabulary.Code, vocabulary.Group) &&
			len(c.values[row]) < longestValue:
			texts = append(texts, untranslated(c.values[row]))
		case depth > 0 && canLookUp(c) &&
			(c.target.table.words.Has(vocabulary.Article) || depth > 1 && c.words.Has(vocabulary.Group, vocabulary.Class)):
			texts = append(texts, describeRow(c.target.table, c.target.row(c.values[row]), depth-1))
		}
	}
	if texts == nil {
		texts = collect(t.where((*column).isText, (*column).unique), func(c *column) string { return c.values[row] })
	}
	return strings.Join(slices.Compact(strings.Fields(strings.Join(texts, " "))), " ")
}

// hideOtherGoods looks for a group or unit that all reported wine has, and nothing in the other places. It reports whether there is one.
func (a *account) hideOtherGoods() bool {
	if len(a.stores) != 1 {
		return false
	}
	s := a.stores[0]
	var sorts []*column
	for _, article := range s.rows.where(canLookUp, not(s.spot.uses)) {
		sorts = append(sorts, collect(article.target.table.where(named(vocabulary.Unit, vocabulary.Group, vocabulary.Class)), article.lookUp)...)
	}
	for _, sort := range sorts {
		var wines, others []string
		for _, row := range filter(s.counted(), func(row int) bool { return s.spot.at[row] >= 0 }) {
			if a.stocked.lists(s.spot.at[row]) {
				wines = append(wines, sort.values[row])
			} else {
				others = append(others, sort.values[row])
			}
		}
		if wines = inOrder(wines); len(wines) == 1 && wines[0] != "" && !slices.Contains(others, wines[0]) && !slices.Contains(others, "") {
			rest := filter(sort.origin.distinct(), func(value string) bool { return value != wines[0] })
			a.hideEverywhere(sort.origin, rest, "other goods than those of "+a.stock.File)
			return true
		}
	}
	return false
}
