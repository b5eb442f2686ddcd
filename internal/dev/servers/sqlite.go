package servers

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// SQLite is the engine of a database that is a file, and has no server.
var SQLite = Engine{Name: "sqlite"}

// OpenSQLite returns the database in a file, which its first use makes. Each pragma,
// such as "journal_mode(wal)", is set on every connection of the app's. It has no Drop.
func OpenSQLite(path string, pragmas ...string) (*Database, error) {
	options := url.Values{"_pragma": append([]string{"busy_timeout(60000)"}, pragmas...)}
	// A Windows path begins with its drive, and needs the slash added.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	return &Database{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Engine: SQLite, URL: "sqlite:" + path, DB: db}, nil
}

func (d *Database) execSQLite(ctx context.Context, script string) error {
	conn, err := d.DB.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.ExecContext(ctx, script)
	_, _ = conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK") // As a rule, no transaction is open.
	if err != nil {
		return fmt.Errorf("%.200s: %w", script, err)
	}
	return nil
}
