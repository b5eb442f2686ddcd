package sql_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/sql"
)

func project(t *testing.T, path string) (*ledgertest.Ledger, *projection.Store) {
	l := ledgertest.New(t, ledgertest.Small(3)).WriteAll()
	store, err := projection.Open(path, l.Log)
	if err == nil {
		t.Cleanup(func() { store.Close() })
		err = store.CatchUp(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return l, store
}

func rows(t *testing.T, store *projection.Store, query string, params sql.Params) [][]any {
	t.Helper()
	result, err := sql.Run(t.Context(), store, sql.Query{SQL: query, Params: params, Limits: sql.DefaultLimits})
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return result.Rows
}

func TestAQueryChangesNothingAndItsMistakesAreNamed(t *testing.T) {
	folder := t.TempDir()
	path, other := filepath.Join(folder, "projection.db"), filepath.Join(folder, "other.db")
	_, store := project(t, path)
	content := func() []byte {
		file, _ := os.ReadFile(path)
		log, _ := os.ReadFile(path + "-wal")
		return append(file, log...)
	}
	before := content()
	for query, want := range map[string]string{
		"DELETE FROM postings":                                    "can only read",
		"/* SELECT */ UPDATE position SET seq = 0":                "can only read",
		"WITH x AS (SELECT 1) DELETE FROM postings RETURNING seq": "can only read",
		"WITH x AS (SELECT 1) DELETE FROM cellar_movements":       "can only read",
		"CREATE TEMP TABLE t (x)":                                 "can only read",
		"PRAGMA query_only = OFF":                                 "can only read",
		"EXPLAIN PRAGMA hard_heap_limit = 1":                      "can only read",
		"ATTACH '" + other + "' AS other":                         "can only read",
		"VACUUM INTO '" + other + "'":                             "can only read",
		"SELECT 1; DELETE FROM postings":                          "one query at a time",
		"SELECT 1\x00; DELETE FROM postings":                      "NUL",
		"SELECT load_extension('" + other + "')":                  "not authorized",
		"SELECT zeroblob(20000000)":                               "over 16 MiB",
		"SELECT '" + strings.Repeat("x", 200_000) + "'":           "over 100 KiB",
		" -- nothing\n;":                                          "is empty",
		"SELECT * FROM cellar_movement":                           `did you mean "cellar_movements"?`,
		"SELECT m.vesel FROM cellar_movements m":                  "the nearest names are vessel",
		`SELECT "vesel" FROM cellar_movements`:                    "no such column",
		`SELECT * FROM main."PRAGMA_database_list"`:               "no part of the ledger",
		"SELECT FROM": "syntax error",
		"SELECT ?":    "needs a name",
		"SELECT :lot": "give the param lot=VALUE",
	} {
		_, err := sql.Run(t.Context(), store, sql.Query{SQL: query, Limits: sql.DefaultLimits})
		if mistake.Of(err) != mistake.KindWrong || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %q", query, err, want)
		}
	}
	_, err := sql.Run(t.Context(), store, sql.Query{SQL: "SELECT 1", Params: sql.Params{"lot": "x"}, Limits: sql.DefaultLimits})
	if err == nil || !strings.Contains(err.Error(), "has no :lot") {
		t.Errorf("a parameter too many gives %v", err)
	}
	if _, err := os.Stat(other); !os.IsNotExist(err) || !bytes.Equal(before, content()) {
		t.Errorf("the projection has changed, or another file was made: %v", err)
	}
	got := rows(t, store, "-- a note\nselect ';', :a, @a, '' ; /* and another */", sql.Params{"a": "'; --"})
	if diff := cmp.Diff([][]any{{";", "'; --", "'; --", ""}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAQueryEndsAtItsLimits(t *testing.T) {
	_, store := project(t, filepath.Join(t.TempDir(), "projection.db"))
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT "
	brief, small := sql.Limits{Time: 50 * time.Millisecond, Rows: 3, Bytes: 1 << 30}, sql.Limits{Time: time.Minute, Rows: 1 << 30, Bytes: 4 << 20}
	few := sql.Limits{Time: time.Minute, Rows: 3, Bytes: 1 << 30}
	for _, c := range []struct {
		query  string
		limits sql.Limits
		want   error
	}{
		{endless + "count(*) FROM n", brief, sql.ErrTime},
		{endless + "i FROM n WHERE i = 1", brief, sql.ErrTime}, // Its first row comes at once.
		{endless + "i FROM n LIMIT 4", few, sql.ErrRows},
		{endless + "i FROM n LIMIT 3", few, nil},
		{endless + "i FROM n", small, sql.ErrMemory},
		{endless + "randomblob(1000) FROM n ORDER BY 1", small, sql.ErrMemory},
		{endless + "count(DISTINCT randomblob(1000)) FROM n", small, sql.ErrMemory},
		{"SELECT length(randomblob(8000000))", small, sql.ErrMemory},
		{"SELECT length(randomblob(8000000))", few, nil}, // The limit before was lifted.
	} {
		if result, err := sql.Run(t.Context(), store, sql.Query{SQL: c.query, Limits: c.limits}); !errors.Is(err, c.want) || (err == nil) != (result.Rows != nil) {
			t.Errorf("%s gives %d rows and %v, want %v", c.query, len(result.Rows), err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := sql.Run(ctx, store, sql.Query{SQL: endless + "count(*) FROM n", Limits: few}); !errors.Is(err, context.Canceled) {
		t.Errorf("Ctrl-C gives %v", err)
	}
}

func TestParams(t *testing.T) {
	zone := time.FixedZone("", 2*60*60)
	for pair, want := range map[string]any{
		"x=2026-03-31":         "2026-03-31T21:59:59.999999Z",
		":x=2026-03-31 14:30":  "2026-03-31T12:30:00.000000Z",
		"x='2026-03-31'":       "2026-03-31",
		"x=2025":               int64(2025),
		"x=-0.5":               -0.5,
		"x=007":                "007",
		"x=123456789012345678": "123456789012345678",
		"x=a=b,c":              "a=b,c",
		"x=":                   "",
	} {
		if got, err := sql.ParseParams([]string{pair}, zone); err != nil || got["x"] != want {
			t.Errorf("%s gives %#v, %v; want %#v", pair, got, err, want)
		}
	}
	for pairs, want := range map[string]string{
		"x": "NAME=VALUE", "=1": "NAME=VALUE", "x=1 x=2": "twice", "x=1.2.26": `"x='1.2.26'"`,
		"x=01/02/2026": "ambiguous", "x=2026-02-30": "not a date", "as_of=2026": "not a date", "known_at=yesterday": "not a date",
	} {
		if _, err := sql.ParseParams(strings.Fields(pairs), zone); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", pairs, err, want)
		}
	}
}

func TestMain(m *testing.M) {
	sql.Work()
	m.Run()
}
