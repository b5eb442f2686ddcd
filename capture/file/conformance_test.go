package file

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/conformance"
	"github.com/cellarledger/cellarledger/capture/internal/versions"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// The suite's app has a database, so here it saves that as a workbook whenever someone looks.
func TestConformance(t *testing.T) {
	t.Parallel()
	var db *servers.Database
	database := func(t *testing.T) *servers.Database {
		opened, err := servers.OpenSQLite(filepath.Join(t.TempDir(), "app.db"), "journal_mode(wal)", "synchronous(off)")
		must(t, err)
		t.Cleanup(func() { opened.DB.Close() })
		db = opened
		return db
	}
	open := func(options capture.Options) (capture.Source, error) {
		options.URL = "file:" + filepath.Join(t.TempDir(), "app.xlsx")
		source, err := Open(options, Settings{Every: 20 * time.Millisecond})
		app := &exporting{Source: source, db: db.DB}
		source.feed.Reader = app
		return app, errors.Join(err, app.export())
	}
	conformance.RunVersions(t, database, open,
		"describes tables",                  // A sheet declares no keys or types.
		"same value in snapshot and stream", // A sheet has no empty text.
		"history is not read",               // A file is read whole.
		"restore",                           // TestAnIncompleteVersionIsWaitedOut has a file's own cases.
	)
}

type exporting struct {
	*Source
	db   *sql.DB
	turn sync.Mutex
}

func (e *exporting) Read(ctx context.Context, request versions.Request, row func(int, capture.Row) error) (versions.Version, error) {
	e.turn.Lock()
	defer e.turn.Unlock()
	if err := e.export(); err != nil {
		return versions.Version{}, err
	}
	return reader{e.Source}.Read(ctx, request, row)
}

func (e *exporting) export() error {
	rows, err := e.db.Query("SELECT 'tanks', id, litres FROM tanks UNION ALL SELECT 'work', id, litres FROM work")
	if err != nil {
		return err
	}
	defer rows.Close()
	sheets := map[string][][]any{"tanks": {{"id", "litres"}}, "work": {{"id", "litres"}}}
	for rows.Next() {
		var table string
		var id, litres any
		if err := rows.Scan(&table, &id, &litres); err != nil {
			return err
		}
		sheets[table] = append(sheets[table], []any{id, litres})
	}
	return errors.Join(rows.Err(), saveWorkbook(e.path, sheets))
}

// saveWorkbook saves as editors do: to another file, which then takes the place of the old.
func saveWorkbook(path string, sheets map[string][][]any) error {
	book := excelize.NewFile()
	defer book.Close()
	for name, rows := range sheets {
		_, _ = book.NewSheet(name) // A failure shows below.
		w, err := book.NewStreamWriter(name)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = w.SetRow(fmt.Sprint("A", i+1), rows[i])
		}
		if err != nil {
			return err
		}
		if err := w.Flush(); err != nil {
			return err
		}
	}
	if err := book.DeleteSheet("Sheet1"); err != nil {
		return err
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path+".tmp", data.Bytes(), 0o600), os.Rename(path+".tmp", path))
}
