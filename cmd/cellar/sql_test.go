package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/ledger"
)

const plainQuery = "SELECT vessel_id, SUM(signed_volume_l_20c) AS volume_l FROM cellar_movements WHERE event_ts <= :as_of GROUP BY vessel_id"

// query runs `cellar sql`, checks its status, and returns both streams.
func (s *shelf) query(status int, query, flags string) string {
	s.t.Helper()
	var said bytes.Buffer
	if got := newApp(&said, &said).execute(s.t.Context(), append(s.args("sql "+flags), query)); got != status {
		s.t.Errorf("`sql %q %s` exits with %d, want %d: %s", query, flags, got, status, &said)
	}
	return said.String()
}

func TestThePlainQueryGivesTheLitresOfBalance(t *testing.T) {
	s, random := newShelf(t), rand.New(rand.NewPCG(1, 2))
	l := ledgertest.NewAt(t, ledgertest.Small(1), s.path("data/ledger.db")).WriteAll()
	litres := func(lines, field string) map[string]ledger.Volume {
		sums := map[string]ledger.Volume{}
		for line := range strings.Lines(lines) {
			var row map[string]json.RawMessage
			s.check(json.Unmarshal([]byte(line), &row))
			volume, err := ledger.ParseLitres(string(row[field])) // It refuses a fourth decimal.
			s.check(err)
			if volume != 0 {
				sums[string(row["vessel_id"])] = volume
			}
		}
		return sums
	}
	for i := range 20 {
		asOf := l.Moment(random).AddDate(0, 0, 4).Format([]string{time.DateOnly, time.RFC3339Nano}[i%2])
		want := litres(s.want(exitDone, "balance --json --as-of "+asOf), "litres_20c")
		if got := litres(s.query(exitDone, plainQuery, "--json --param as_of="+asOf), "volume_l"); !maps.Equal(got, want) || len(got) == 0 {
			t.Errorf("as of %s: got %v, want %v", asOf, got, want)
		}
	}
}

func TestHowSQLIsPrinted(t *testing.T) {
	s := withVarieties(t)
	const values = "SELECT '=1+1' AS \"=a\", -5 AS n, NULL AS n, 0.1 + 0.2 - 0.3 AS z, 1 / 3.0 AS third, -4920.5 AS l, x'00ff' AS b, 9e999 AS i"
	for _, c := range []struct{ query, flags, want string }{
		{plainQuery, "--param as_of=2026-03-02", "vessel_id    volume_l\ntanks/B-17    221.000\ntanks/LEES      0.000\ntanks/T12   5,004.000\ntanks/T2    3,000.000\n"},
		{values, "--csv", "'=a,n,n_2,z,third,l,b,i\n'=1+1,-5,,0.000,0.333333333333333,-4920.500,00ff,'+Inf\n"},
		{values, "--json", `{"=a":"=1+1","n":-5,"n_2":null,"z":0.000,"third":0.333333333333333,"l":-4920.500,"b":"00ff","i":"+Inf"}` + "\n"},
		{"SELECT lot FROM cellar_lot_attributes WHERE value = :year ORDER BY 1", "--param year=2025 --csv", "lot\nGRE-25\nSYR-25\n"},
		{"SELECT 1 AS n WHERE false", "", "The query gives no rows.\n"},
		{"SELECT 1 AS n WHERE false", "--csv", "n\n"},
	} {
		if got := s.query(exitDone, c.query, c.flags); got != c.want {
			t.Errorf("`sql %q %s` prints\n%swant\n%s", c.query, c.flags, got, c.want)
		}
	}
}

func TestSQLFailsWithTheFix(t *testing.T) {
	s := tankTwelve(t)
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT "
	for _, c := range []struct {
		status             int
		query, flags, want string
	}{
		{exitUsage, "DELETE FROM cellar_movements", "", "can only read"},
		{exitUsage, plainQuery, "", "give the param as_of=VALUE"},
		{exitUsage, plainQuery, "--param as_of=01/02/2026", "ambiguous"},
		{exitUsage, "SELECT 1", "--timeout 0", "above zero"},
		{exitFailed, endless + "count(*) FROM n", "--timeout 50ms", "raise --timeout"},
		{exitFailed, endless + "i FROM n", "--max-rows 10", "raise --max-rows"},
		{exitFailed, endless + "i FROM n ORDER BY -i", "--max-memory 1", "raise --max-memory"},
	} {
		if said := s.query(c.status, c.query, c.flags); !strings.Contains(said, c.want) || strings.Count(said, "\n") != 1 {
			t.Errorf("`sql %q %s` says %q, want one line with %q", c.query, c.flags, said, c.want)
		}
	}
}

func TestEveryViewAndColumnIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reference/sql.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := tankTwelve(t).query(exitDone, "SELECT v.name || ' ' || group_concat(c.name, ' ') FROM temp.sqlite_schema v, pragma_table_info(v.name) c GROUP BY v.name", "--csv")
	_, views, _ := strings.Cut(listed, "\n")
	for view := range strings.Lines(views) {
		names := strings.Fields(view)
		_, help, _ := strings.Cut(strings.Join(strings.Fields(newShelf(t).want(exitDone, "sql --help")), " "), names[0]+" ")
		help, _, _ = strings.Cut(help, " cellar_")
		if !strings.Contains(help, strings.Join(names[1:], ", ")) {
			t.Errorf("the help lacks %s", view)
		}
		for _, name := range names {
			if !bytes.Contains(manual, []byte("`"+name+"`")) {
				t.Errorf("docs/reference/sql.md lacks %s", name)
			}
		}
	}
	if !strings.Contains(views, "cellar_movements") {
		t.Errorf("the views are %q", views)
	}
}
