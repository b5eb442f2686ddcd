package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// How much is read. Each table gives its first rows, and those that may hold wine give more.
const (
	firstRows = 2000
	mostRows  = 100_000
	// rowsInAll bounds the rows of all tables that are read again.
	rowsInAll = 400_000
)

// Source is the part of a [capture.Source] that a draft needs. It only reads.
type Source interface {
	Tables(ctx context.Context) ([]string, error)
	Describe(ctx context.Context, names []string) ([]capture.Table, error)
	Sample(ctx context.Context, table capture.Selection, limit int) ([]capture.Row, error)
}

// declarer is a [Source] whose database declares what columns may hold.
type declarer interface {
	Choices(ctx context.Context) ([]capture.Choice, error)
	ForeignKeys(ctx context.Context) ([]capture.ForeignKey, error)
}

// App is what has been seen of a cellar app's database.
type App struct {
	source  Source
	tables  []*table
	speech  vocabulary.Speech
	lessons []*lesson
	// works remembers what codes were found to mean.
	works map[string][]vocabulary.Work
	// deepened counts the rows that were read beyond the first.
	deepened int
}

// Survey reads a source's tables and their first rows. A table that this user may not read does not stop it.
func Survey(ctx context.Context, source Source) (*App, error) {
	described, err := describe(ctx, source)
	if err != nil {
		return nil, err
	}
	a := &App{source: source, works: map[string][]vocabulary.Work{}}
	var names []string
	for _, d := range described {
		names = append(names, withoutSchema(d.Name))
		names = append(names, collect(d.Columns, func(c capture.Column) string { return c.Name })...)
	}
	a.speech = vocabulary.Hear(names)
	for _, d := range described {
		if t := a.newTable(d); len(t.columns) > 0 && !t.words.Has(vocabulary.Secret) {
			a.tables = append(a.tables, t)
			a.read(ctx, t, firstRows)
			names = append(names, t.codes()...)
		}
	}
	dropPrefix(collect(a.tables, func(t *table) *vocabulary.Phrase { return &t.words }))
	a.speech = vocabulary.Hear(names)
	return a, ctx.Err()
}

func describe(ctx context.Context, source Source) ([]capture.Table, error) {
	names, err := source.Tables(ctx)
	if err != nil {
		return nil, err
	}
	described, err := source.Describe(ctx, names)
	if err == nil {
		return described, nil
	}
	described = nil
	for _, name := range names {
		if one, err := source.Describe(ctx, []string{name}); err == nil {
			described = append(described, one...)
		}
	}
	if len(described) == 0 && len(names) > 0 {
		return nil, err
	}
	return described, nil
}

func (a *App) newTable(described capture.Table) *table {
	t := &table{name: described.Name, words: a.speech.PhraseOf(withoutSchema(described.Name)).Without(vocabulary.Table)}
	for _, d := range described.Columns {
		c := &column{name: d.Name, words: a.speech.PhraseOf(d.Name), typ: d.Type, table: t, expr: ownExpr(d.Name)}
		if c.words.Has(vocabulary.Secret, vocabulary.Bulk) || vocabulary.PhraseOf(d.Name).Has(vocabulary.Secret) {
			continue
		}
		c.origin, t.columns = c, append(t.columns, c)
		if slices.Contains(described.Key, c.name) {
			t.keys = append(t.keys, c)
		}
	}
	if len(described.Key) == 1 {
		t.key = firstOf(t.keys)
	}
	dropPrefix(collect(t.columns, func(c *column) *vocabulary.Phrase { return &c.words }))
	return t
}

// codes returns the texts of a table that recur or are few, as the app's own words are.
func (t *table) codes() (texts []string) {
	for _, c := range t.where((*column).isText, not((*column).isProse)) {
		if len(c.counts) <= 30 {
			texts = append(texts, c.distinct()...)
		}
	}
	return texts
}

// dropPrefix removes a first word that most of the names share, as in wp_tanks or CUV_VOLUME.
// One that means something stays, unless nearly all have it: then it is the app's own name.
func dropPrefix(names []*vocabulary.Phrase) {
	for {
		counts := map[string]int{}
		for _, name := range filter(names, func(name *vocabulary.Phrase) bool { return len(*name) > 1 }) {
			counts[(*name)[0]]++
		}
		shared := filter(names, func(name *vocabulary.Phrase) bool {
			if len(*name) < 2 {
				return false
			}
			n := counts[(*name)[0]]
			return n > max(1, len(names)/2) && (!vocabulary.Dictionary[(*name)[0]] || n >= max(4, len(names)*9/10))
		})
		if len(shared) == 0 {
			return
		}
		for _, name := range shared {
			*name = (*name)[1:]
		}
	}
}

func (a *App) read(ctx context.Context, t *table, limit int) {
	selection := capture.Selection{Table: t.name, Columns: collect(t.columns, func(c *column) string { return c.name })}
	rows, err := a.source.Sample(ctx, selection, limit)
	t.rows, t.complete, t.unreadable, t.conditions = len(rows), err == nil && len(rows) < limit, err != nil, nil
	for i, c := range t.columns {
		c.fill(collect(rows, func(row capture.Row) string { return strings.TrimRight(row[i].Text, " ") }))
	}
}

// deepen reads more rows of some tables, the first first, as far as the limits allow.
func (a *App) deepen(ctx context.Context, tables []*table) {
	before := a.deepened
	for _, t := range tables {
		if !t.complete && t.rows == firstRows && a.deepened < rowsInAll {
			a.read(ctx, t, mostRows)
			a.deepened += t.rows
		}
	}
	if a.deepened == before {
		return
	}
	for _, t := range a.tables {
		t.conditions = nil
		for _, c := range t.columns {
			c.lookups = nil
		}
	}
}

func (a *App) table(name string) *table {
	return firstOf(filter(a.tables, func(t *table) bool { return strings.EqualFold(t.name, name) }))
}

// says is the share of a column's first few values that have one of these words.
func (a *App) says(c *column, vocabularies ...vocabulary.Words) float64 {
	if !c.isText() {
		return 0
	}
	values := c.firstValues()
	return ratio(len(a.saying(values, vocabularies...)), len(values))
}

func (a *App) saying(values []string, vocabularies ...vocabulary.Words) []string {
	return filter(values, func(value string) bool { return a.speech.PhraseOf(value).Has(vocabularies...) })
}

// withoutSchema takes no dot after a space for a schema's, as in a sheet "Tanks 31.12.2026".
func withoutSchema(name string) string {
	first, _, _ := strings.Cut(name, " ")
	return name[strings.LastIndex(first, ".")+1:]
}
