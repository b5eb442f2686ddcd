package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

const (
	sampleRows = 2000
	// sampledTables bounds the time that a large ERP takes. The rest go by their names.
	sampledTables = 200
)

// Source is the part of a [capture.Source] that a draft needs. It only reads.
type Source interface {
	Tables(ctx context.Context) ([]string, error)
	Describe(ctx context.Context, names []string) ([]capture.Table, error)
	Sample(ctx context.Context, table capture.Selection, limit int) ([]capture.Row, error)
}

// survey returns the source's tables, with samples. A table that this user may not
// read does not stop it.
func survey(ctx context.Context, source Source) ([]*table, error) {
	names, err := source.Tables(ctx)
	if err != nil {
		return nil, err
	}
	described, err := source.Describe(ctx, names)
	if err != nil {
		for _, name := range names {
			if one, err := source.Describe(ctx, []string{name}); err == nil {
				described = append(described, one...)
			}
		}
		if len(described) == 0 && len(names) > 0 {
			return nil, err
		}
	}
	var tables []*table
	var phrases []*vocabulary.Phrase
	for _, d := range described {
		if t := newTable(d); len(t.columns) > 0 && !t.words.Has(vocabulary.Secret) {
			tables, phrases = append(tables, t), append(phrases, &t.words)
		}
	}
	dropPrefix(phrases)
	cutAtTableNames(tables)

	likeliest := slices.Clone(tables)
	slices.SortStableFunc(likeliest, func(a, b *table) int { return b.promise() - a.promise() })
	for _, t := range likeliest[:min(len(tables), sampledTables)] {
		t.sample(ctx, source)
	}
	return tables, ctx.Err()
}

func newTable(described capture.Table) *table {
	t := &table{name: described.Name, keyed: len(described.Key) > 0}
	t.words = vocabulary.PhraseOf(withoutSchema(t.name)).Without(vocabulary.Table)
	var phrases []*vocabulary.Phrase
	for _, d := range described.Columns {
		c := &column{name: d.Name, words: vocabulary.PhraseOf(d.Name), typ: d.Type, table: t}
		if c.words.Has(vocabulary.Secret, vocabulary.Bulk) {
			continue
		}
		if slices.Equal(described.Key, []string{c.name}) {
			t.key = c
		}
		t.columns, phrases = append(t.columns, c), append(phrases, &c.words)
	}
	dropPrefix(phrases)
	return t
}

// cutAtTableNames finds the app's own words for things in the names of its columns.
func cutAtTableNames(tables []*table) {
	for _, named := range tables {
		if len(named.words) != 1 || vocabulary.Dictionary[named.words[0]] {
			continue
		}
		for _, t := range tables {
			for _, c := range t.columns {
				c.words = c.words.Around(named.words[0])
			}
		}
	}
}

// dropPrefix removes a first word that most of the names share, as in wp_tanks or
// CUV_VOLUME, unless it means something.
func dropPrefix(names []*vocabulary.Phrase) {
	counts := map[string]int{}
	for _, name := range names {
		if len(*name) > 1 && !vocabulary.Dictionary[(*name)[0]] {
			counts[(*name)[0]]++
		}
	}
	for _, name := range names {
		if len(*name) > 1 && counts[(*name)[0]] > max(1, len(names)/2) {
			*name = (*name)[1:]
		}
	}
}

// promise counts the signs, in names alone, that a table is about the cellar.
func (t *table) promise() int {
	signs := len(t.where(named(vocabulary.Vessel, vocabulary.Lot, vocabulary.Volume, vocabulary.Capacity)))
	if t.words.Has(vocabulary.Vessel, vocabulary.Lot, vocabulary.Hold, vocabulary.Log, vocabulary.Person, vocabulary.Unit) {
		signs += 3
	}
	return signs
}

func (t *table) sample(ctx context.Context, source Source) {
	selection := capture.Selection{Table: t.name}
	for _, c := range t.columns {
		selection.Columns = append(selection.Columns, c.name)
	}
	rows, err := source.Sample(ctx, selection, sampleRows)
	if err != nil {
		t.unreadable = true
		return
	}
	t.rows, t.complete = len(rows), len(rows) < sampleRows
	for i, c := range t.columns {
		c.counts = map[string]int{}
		for _, row := range rows {
			c.add(row[i].Text)
		}
	}
}

// withoutSchema takes no dot after a space for a schema's, as in a sheet "Tanks 31.12.2026".
func withoutSchema(name string) string {
	first, _, _ := strings.Cut(name, " ")
	return name[strings.LastIndex(first, ".")+1:]
}
