package demo

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// forEachDatabase gives a test an empty database, and a URL that may write to it.
func forEachDatabase(t *testing.T, test func(t *testing.T, db *servers.Database, url string)) {
	for _, engine := range servertest.Engines("postgres", "mariadb") {
		t.Run(engine.String(), func(t *testing.T) {
			db := servertest.Database(t, engine)
			url := db.URL
			if engine.Name != "postgres" {
				url = "mysql://root@" + url[strings.LastIndex(url, "@")+1:]
			}
			test(t, db, url)
		})
	}
}

func start(t *testing.T, url string, steps int) *player {
	t.Helper()
	p, err := newPlayer(t.Context(), url, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.db.Close() })
	for range steps {
		if _, err := p.step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one that says %q", err, phrase)
	}
}

func TestTheAppCarriesOnAfterARestart(t *testing.T) {
	forEachDatabase(t, func(t *testing.T, db *servers.Database, url string) {
		first := start(t, url, 3)
		last := start(t, url, 200)
		for len(last.script.queue) > 0 { // The cellar's books are those of the day's end.
			last = start(t, url, 1)
		}
		for _, leg := range append(last.script.winery.Books(), leg(tank12, 0, 4920)) {
			var text string
			if err := db.DB.QueryRowContext(t.Context(), "SELECT volume_l FROM tanks WHERE code = '"+leg.Vessel.Name+"'").Scan(&text); err != nil {
				t.Fatal(err)
			}
			if got, _ := ledger.ParseLitres(text); got != leg.After.Volume {
				t.Errorf("%s holds %s L, want %s L", leg.Vessel.Name, text, leg.After.Volume)
			}
		}
		_, err := first.step(t.Context())
		wantError(t, err, "another `cellar demo app`")
	})
}

func TestTheAppLeavesOtherPeoplesTablesAlone(t *testing.T) {
	forEachDatabase(t, func(t *testing.T, db *servers.Database, url string) {
		if err := db.Exec(t.Context(), "CREATE TABLE operations (id integer)"); err != nil {
			t.Fatal(err)
		}
		wantError(t, RunApp(t.Context(), url, 0, slog.Default()), "a table operations that the demo did not make")
		for _, table := range []string{"cellar_demo", "lots", "tanks"} {
			if db.Exec(t.Context(), "SELECT 1 FROM "+table) == nil {
				t.Errorf("it made the table %s all the same", table)
			}
		}
	})
}

func TestAMarkWithoutItsTablesClaimsNothing(t *testing.T) {
	forEachDatabase(t, func(t *testing.T, db *servers.Database, url string) {
		start(t, url, 1)
		if err := db.Exec(t.Context(), "DROP TABLE lots; CREATE TABLE lots (id integer, code text)"); err != nil {
			t.Fatal(err)
		}
		wantError(t, RunApp(t.Context(), url, 0, slog.Default()), "drop it")
	})
}

func TestAWrongURLIsNotRepeated(t *testing.T) {
	for _, url := range []string{"", "oracle://me:secret@host/db", "postgres://me:secret@host", "mysql://me:secret%@host/db"} {
		if _, err := openDatabase(url); !errors.Is(err, ErrURL) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave the error %v", url, err)
		}
	}
}
