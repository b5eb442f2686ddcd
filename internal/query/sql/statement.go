package sql

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/cellarledger/cellarledger/internal/base/suggest"
)

var errWrites = mistake.Wrong("SQL can only read the ledger: give one SELECT, which may begin with WITH")

// filler is what may stand before and after a statement.
var filler = regexp.MustCompile(`^(?:[\s;\x{feff}]|--[^\n]*|/\*(?s:.*?)(?:\*/|$))*`)

// pragma finds the tables that stand for PRAGMAs, of which some name the server's files.
var pragma = regexp.MustCompile(`(?i)pragma_\w+`)

var reading = regexp.MustCompile(`^(?i:SELECT|WITH|VALUES)\b`)

func skipFiller(text string) string { return text[len(filler.FindString(text)):] }

// check refuses what is plainly no query. It must
// come before compiling, which is when SQLite carries out some PRAGMAs.
func check(text string) error {
	switch {
	case len(text) > maxQuery:
		return mistake.Wrong("the query has over %d KiB of text: shorten it", maxQuery>>10)
	case strings.ContainsRune(text, 0):
		return mistake.Wrong("the query has a NUL character in it: if it comes from a file, save that as UTF-8")
	case skipFiller(text) == "":
		return mistake.Wrong(`the query is empty: give one such as "SELECT * FROM cellar_movements LIMIT 5"`)
	case !reading.MatchString(skipFiller(text)):
		return mistake.Wrong("the query begins with %.20q, but %s", strings.Fields(skipFiller(text) + ".")[0], errWrites)
	}
	for _, table := range pragma.FindAllString(text, -1) {
		if !strings.EqualFold(table, "pragma_table_info") {
			return mistake.Wrong("%.60s is no part of the ledger: read its views, such as cellar_movements", table)
		}
	}
	return nil
}

// compile makes the connection's statement from a query that passed [check].
func (c *connection) compile(q Query) error {
	rest, err := c.prepare(skipFiller(q.SQL))
	switch {
	case err != nil:
		return err
	case !c.onlyReads():
		return errWrites
	case skipFiller(rest) != "":
		return mistake.Wrong("there is more after the first semicolon: give one query at a time")
	}
	unused := maps.Clone(q.Params)
	for i, written := range c.parameters() {
		if written == "" || written[0] == '?' {
			return mistake.Wrong("a parameter needs a name: write :as_of in place of ?, and give it a value")
		}
		value, given := q.Params[written[1:]]
		if !given {
			return mistake.Wrong("%.60s has no value: give the param %.60s=VALUE", written, written[1:])
		}
		if err := c.bind(i, value); err != nil {
			return err
		}
		delete(unused, written[1:])
	}
	if len(unused) > 0 {
		return mistake.Wrong("the query has no :%.60[1]s: use it there, or leave out the param %.60[1]s", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

// explain says whose fault an error of SQLite is, and what to do.
func (c *connection) explain(err error) error {
	f, ok := errors.AsType[failure](err)
	if !ok {
		return err
	}
	switch f.code {
	case sqlite3.SQLITE_NOMEM:
		return ErrMemory
	case sqlite3.SQLITE_READONLY:
		return errWrites
	case sqlite3.SQLITE_TOOBIG:
		return mistake.Wrong("the query makes a value of over %d MiB: return it as several rows", maxValue>>20)
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_MISMATCH:
		if strings.HasPrefix(f.message, "cannot modify") {
			return errWrites
		}
		return mistake.Wrong("%.300s; %s", f.message, c.hint(f.message))
	}
	return fmt.Errorf("reading the projection: %w; try `cellar rebuild`", err)
}

const listViews = "SELECT name FROM temp.sqlite_schema ORDER BY name"

func (c *connection) hint(message string) string {
	if name, ok := strings.CutPrefix(message, "no such table: "); ok {
		return suggest.Hint(name, c.names(listViews))
	}
	if name, ok := strings.CutPrefix(message, "no such column: "); ok {
		name = name[strings.LastIndex(name, ".")+1:]
		columns := c.names("SELECT DISTINCT c.name FROM temp.sqlite_schema v, pragma_table_info(v.name) c")
		if near := suggest.Nearest(name, columns, 3); len(near) > 0 && !strings.EqualFold(near[0], name) {
			return "the nearest names are " + strings.Join(near, ", ")
		}
	}
	return "the views are " + strings.Join(c.names(listViews), ", ") + ", and SELECT * shows their columns"
}

// names returns what it can of a query's first column.
func (c *connection) names(query string) (names []string) {
	if _, err := c.prepare(query); err != nil {
		return nil
	}
	for row, _, _ := c.next(); row != nil; row, _, _ = c.next() {
		names = append(names, row[0].Text)
	}
	return names
}
