package poll_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/conformance"
)

func pathOf(c *conformance.Cellar) string { return strings.TrimPrefix(c.Options.URL, "sqlite:") }

// files returns all that is in the database's folder, by name.
func files(c *conformance.Cellar) map[string][]byte {
	found, folder := map[string][]byte{}, filepath.Dir(pathOf(c))
	entries, err := os.ReadDir(folder)
	c.Must(err)
	for _, entry := range entries {
		found[entry.Name()], err = os.ReadFile(filepath.Join(folder, entry.Name()))
		c.Must(err)
	}
	return found
}

// trouble returns what Check finds wrong.
func trouble(c *conformance.Cellar, at capture.Checkpoint) string {
	health, err := c.Source.Check(c.Ctx, c.Tables, at)
	if err != nil {
		return err.Error()
	}
	return health.Checks[0].Found
}

func TestAPollLeavesNoTraceBesideTheFile(t *testing.T) {
	t.Parallel()
	for _, journal := range []string{"delete", "truncate", "persist", "wal"} {
		c := conformance.NewCellar(t, newFile(t, "journal_mode("+journal+")", "page_size(65536)"), open)
		from := c.Start()
		c.Exec("UPDATE tanks SET litres = 1 WHERE id = 1")
		for _, app := range []string{"running", "closed"} {
			before := files(c)
			c.Expect(from, "update tanks 1 1")
			c.Equal(journal+", with the app "+app, files(c), before)
			c.Must(c.DB.DB.Close())
		}
	}
}

func TestAnAppThatLocksItsFileIsRead(t *testing.T) {
	t.Parallel()
	for _, journal := range []string{"delete", "wal"} {
		db := newFile(t, "locking_mode(exclusive)", "journal_mode("+journal+")")
		db.DB.SetMaxOpenConns(1)
		c := conformance.NewCellar(t, db, open)
		from := c.Start()
		c.Exec("UPDATE tanks SET litres = 1 WHERE id = 1")
		c.Expect(from, "update tanks 1 1")
	}
}

// A transaction that outgrows the app's cache is written before it commits, or never does.
func TestWhatIsWrittenAndNotCommittedIsNotRead(t *testing.T) {
	t.Parallel()
	for _, journal := range []string{"delete", "wal"} {
		c := conformance.NewCellar(t, newFile(t, "journal_mode("+journal+")", "cache_size(1)"), open)
		from := c.Start()
		app, err := c.DB.DB.BeginTx(c.Ctx, nil)
		c.Must(err)
		_, err = app.Exec("UPDATE tanks SET litres = 1; INSERT INTO work VALUES (1, zeroblob(1000000))")
		c.Must(err)
		if journal == "wal" {
			c.Expect(from)
		} else if found := trouble(c, from); !strings.Contains(found, "in the middle of a commit") {
			t.Errorf("Check() finds %q", found)
		}
		c.Must(app.Rollback())
		c.Exec("UPDATE tanks SET litres = 2 WHERE id = 2")
		c.Expect(from, "update tanks 2 2")
	}
}

func TestATornLogCountsUpToItsLastWholeCommit(t *testing.T) {
	t.Parallel()
	c := conformance.NewCellar(t, newFile(t, "journal_mode(wal)"), open)
	from := c.Start()
	c.Exec("UPDATE tanks SET litres = 1 WHERE id = 1; UPDATE tanks SET litres = 2 WHERE id = 2")
	name, copied := filepath.Base(pathOf(c)), files(c)
	log := copied[name+"-wal"]
	flipped := bytes.Clone(log)
	flipped[len(flipped)-1] ^= 1
	for _, torn := range [][]byte{log[:len(log)-100], flipped} {
		path := filepath.Join(t.TempDir(), name)
		c.Must(os.WriteFile(path, copied[name], 0o400))
		c.Must(os.WriteFile(path+"-wal", torn, 0o400))
		c.Options.URL = "sqlite:" + path
		c.Reopen()
		c.Expect(from, "update tanks 1 1")
	}
}

func TestAFileMayBeMissingHalfCopiedAndReplaced(t *testing.T) {
	t.Parallel()
	c := conformance.NewCellar(t, newFile(t), open)
	from := c.Start()
	stream := c.Stream(from)
	c.Exec("UPDATE tanks SET litres = 1 WHERE id = 1")
	c.Must(c.DB.DB.Close())
	path := pathOf(c)
	whole := files(c)[filepath.Base(path)]
	c.Must(os.Remove(path))
	if found := trouble(c, from); !strings.Contains(found, "check the path") || len(files(c)) > 0 {
		t.Errorf("of a missing file, Check() finds %q, and leaves %d files", found, len(files(c)))
	}
	next := make(chan capture.Batch)
	go func() {
		batch, _ := stream.Next(c.Ctx) // Without changes, the test fails.
		next <- batch
	}()
	for size, want := range map[int]string{0: "not a SQLite database", len(whole) / 2: "still being copied"} {
		c.Must(os.WriteFile(path, whole[:size], 0o600))
		if found := trouble(c, from); !strings.Contains(found, want) {
			t.Errorf("of %d bytes, Check() finds %q", size, found)
		}
	}
	c.Must(os.WriteFile(path+".new", whole, 0o600))
	c.Must(os.Rename(path+".new", path))
	c.Equal("the new file", c.Spell(<-next), []string{"update tanks 1 1"})
}

func TestAnyValueMayStandInAnyColumn(t *testing.T) {
	t.Parallel()
	c := conformance.NewCellar(t, newFile(t), open)
	for i, test := range []struct {
		declared, stored string
		typ              capture.Type
		want             string
	}{
		{"real", "5000", capture.Number, "5000"},
		{"real", "1e21", capture.Number, "1000000000000000000000"},
		{"real", "9e999", capture.Number, "Infinity"},
		{"integer", "'4,920'", capture.Text, "4,920"},
		{"", "'T1'", capture.Text, "T1"},
		{"", "12.50", capture.Number, "12.5"},
		{"text", "CAST(x'46FB74' AS text)", capture.Text, "Fût"},
		{"blob", "x'00FF'", capture.Text, "00ff"},
		{"boolean", "1", capture.Bool, "true"},
		{"boolean", "'f'", capture.Bool, "false"},
		{"datetime", "'2026-03-04T08:12'", capture.Clock, "2026-03-04 08:12:00"},
		{"timestamp", "'2026-03-04 08:12:00.500+01:00'", capture.Instant, "2026-03-04T07:12:00.5Z"},
		{"datetime", "julianday('2026-03-04 08:12')", capture.Instant, "2026-03-04T08:12:00Z"},
		{"datetime", "1772611920", capture.Number, "1772611920"},
		{"date", "'04.03.2026'", capture.Clock, "04.03.2026"},
	} {
		table := fmt.Sprintf("t`%d", i)
		c.Exec(fmt.Sprintf(`CREATE TABLE "%s" ("Füll menge" %s); INSERT INTO "%[1]s" VALUES (%[3]s)`, table, test.declared, test.stored))
		rows, err := c.Source.Sample(c.Ctx, capture.Selection{Table: table, Columns: []string{"Füll menge"}}, 1)
		c.Must(err)
		c.Equal(test.stored+" as "+test.declared, rows, []capture.Row{{{Type: test.typ, Text: test.want}}})
	}
}

func TestAUniqueIndexMayBeTheKey(t *testing.T) {
	t.Parallel()
	c := conformance.NewCellar(t, newFile(t), open)
	c.Exec("CREATE TABLE vats (tag UNIQUE, name NOT NULL UNIQUE); INSERT INTO vats VALUES (1, 'T1')")
	tables, err := c.Source.Describe(c.Ctx, []string{"Vats"})
	c.Must(err)
	c.Equal("Describe()", tables, []capture.Table{{
		Name: "Vats", Key: []string{"name"}, Columns: []capture.Column{{Name: "tag", Type: capture.Number}, {Name: "name", Type: capture.Text}},
	}})
}
