package app_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// holdings asks each shape for its vessels and their litres, without the translator.
var holdings = map[app.Shape]string{
	app.Tanks: "SELECT code, volume_l FROM tanks WHERE volume_l <> 0",
	app.Batches: `SELECT v.label, b.amount * CASE b.amount_unit WHEN 'hL' THEN 100 ELSE 1 END
		FROM batches b JOIN vessels v ON v.id = b.vessel_id WHERE b.deleted_at IS NULL`,
	app.Contents: `SELECT COALESCE(t.name, b.name), c.hl * 100 FROM contents c
		LEFT JOIN tanks t ON t.id = c.tank_id LEFT JOIN barrels b ON b.id = c.barrel_id WHERE c.state = 'open'`,
	app.Occupancy: "SELECT s.vessel, w.litres FROM stays s JOIN wines w ON w.id = s.wine_id WHERE s.left_at IS NULL",
}

// Typed is the manner that interleaves people's statements the most.
func TestARealDatabaseEndsWithTheCellarsBooks(t *testing.T) {
	for _, engine := range servertest.Engines("postgres", "mariadb") {
		for _, shape := range app.Shapes {
			t.Run(engine.String()+"/"+string(shape), func(t *testing.T) {
				db := servertest.Database(t, engine)
				winery := cellar.New(cellar.Options{Seed: 3, Tanks: 12, Barrels: 30})
				legacy, statements := app.New(shape, winery.Books())
				var works []app.Work
				for range 120 {
					for _, entry := range winery.Day() {
						works = append(works, legacy.Enter(&entry, entry.Job%3 > 0))
					}
				}
				for _, transaction := range app.Typed.Schedule(works, 3) {
					statements = append(statements, transaction.Statements...)
				}
				script := append(shape.Create(engine.Name != "postgres"), "BEGIN")
				for _, statement := range statements {
					script = append(script, statement.SQL())
				}
				if err := db.Exec(t.Context(), strings.Join(append(script, "COMMIT"), ";\n")); err != nil {
					t.Fatal(err)
				}

				want := map[string]ledger.Volume{}
				for _, leg := range winery.Books() {
					if leg.After.Volume != 0 {
						want[leg.Vessel.Name] = leg.After.Volume
					}
				}
				if diff := cmp.Diff(want, stored(t, db.DB, holdings[shape])); diff != "" {
					t.Errorf("the books (-) and the database (+) differ:\n%s", diff)
				}
			})
		}
	}
}

func stored(t *testing.T, db *sql.DB, query string) map[string]ledger.Volume {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	volumes := map[string]ledger.Volume{}
	for rows.Next() {
		var vessel, text string
		if err := rows.Scan(&vessel, &text); err != nil {
			t.Fatal(err)
		}
		volume, err := ledger.ParseLitres(text)
		if err != nil {
			t.Fatal(err)
		}
		volumes[vessel] += volume
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return volumes
}
