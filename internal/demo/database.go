package demo

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
)

// ErrURL is the error for a URL that names no database. It never repeats the URL,
// which may hold a password.
var ErrURL = errors.New("the URL must look like postgres://user:password@host/database, mysql://user:password@host/database or sqlite:PATH")

const connectTimeout = 10 * time.Second

// database is where the app keeps its tables. One more, cellar_demo, marks them
// as its own and counts the steps done, in the same transaction as each step.
type database struct {
	*sql.DB
	mysql, sqlite bool
}

func openDatabase(address string) (*database, error) {
	if path, is := strings.CutPrefix(address, "sqlite:"); is && path != "" {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		file, err := servers.OpenSQLite(path, "synchronous(off)")
		if err != nil {
			return nil, err
		}
		return &database{DB: file.DB, sqlite: true}, nil
	}
	u, err := url.Parse(address)
	if err != nil || strings.Trim(u.Path, "/") == "" {
		return nil, ErrURL
	}
	switch u.Scheme {
	case "postgres", "postgresql":
		config, err := pgx.ParseConfig(address)
		if err != nil {
			return nil, ErrURL
		}
		config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
		return &database{DB: stdlib.OpenDB(*config)}, nil
	case "mysql":
		config := mysql.NewConfig()
		config.User, config.DBName = u.User.Username(), strings.Trim(u.Path, "/")
		config.Passwd, _ = u.User.Password()
		config.Net, config.Addr = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
		config.Timeout = connectTimeout
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, ErrURL
		}
		return &database{DB: sql.OpenDB(connector), mysql: true}, nil
	}
	return nil, ErrURL
}

// claim makes the tables that are missing, and returns how many steps are done.
// It changes nothing in a database where a table of the same name is someone else's.
func (d *database) claim(ctx context.Context) (done int, err error) {
	if err := d.PingContext(ctx); err != nil {
		return 0, fmt.Errorf("cannot reach the database; check that it runs, and the URL's host, user and password: %w", err)
	}
	marked, err := d.has(ctx, "cellar_demo")
	if err != nil {
		return 0, err
	}
	if marked {
		if done, err = d.count(ctx, "SELECT COALESCE(MAX(steps_done), 0) FROM cellar_demo"); err != nil {
			return 0, notOurs("cellar_demo")
		}
	}
	if done > 0 {
		// The mark may have outlived the tables that it was made for.
		story := fmt.Sprintf("SELECT COUNT(*) FROM lots WHERE id = %d AND code = '%s'", grenache.ID, grenache.Code)
		if n, err := d.count(ctx, story); err != nil || n == 0 {
			return 0, errors.New("the table cellar_demo is left from a demo whose other tables are gone: drop it, or use an empty database")
		}
		return done, nil
	}
	if err := d.checkUnused(ctx, marked); err != nil {
		return 0, err
	}
	// MySQL commits each CREATE alone, so the mark comes first.
	for _, statement := range append([]string{
		"CREATE TABLE IF NOT EXISTS cellar_demo (id integer PRIMARY KEY, steps_done integer NOT NULL)",
		"INSERT INTO cellar_demo SELECT 1, 0 FROM (SELECT 1) AS one WHERE NOT EXISTS (SELECT 1 FROM cellar_demo)",
	}, app.Tanks.Create(d.mysql)...) {
		if _, err := d.ExecContext(ctx, statement); err != nil {
			return 0, fmt.Errorf("cannot create the demo's tables; the URL needs a user who may: %w", err)
		}
	}
	return 0, nil
}

// checkUnused allows only the empty tables of a marked start that was cut short.
func (d *database) checkUnused(ctx context.Context, marked bool) error {
	for _, table := range app.Tanks.Tables() {
		if exists, err := d.has(ctx, table.Name); err != nil {
			return err
		} else if !exists {
			continue
		}
		if !marked {
			return notOurs(table.Name)
		}
		if rows, err := d.count(ctx, "SELECT COUNT(*) FROM "+table.Name); err != nil || rows > 0 {
			return cmp.Or(err, notOurs(table.Name))
		}
	}
	return nil
}

func notOurs(table string) error {
	return fmt.Errorf("the database has a table %s that the demo did not make, and was left as it is: use an empty database", table)
}

func (d *database) has(ctx context.Context, table string) (bool, error) {
	// Postgres finds a bare name in any schema on the search path.
	query := "SELECT COUNT(to_regclass($1))"
	if d.mysql {
		query = "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?"
	} else if d.sqlite {
		query = "SELECT COUNT(*) FROM sqlite_schema WHERE name = ? COLLATE NOCASE"
	}
	n, err := d.count(ctx, query, table)
	return n > 0, err
}

func (d *database) count(ctx context.Context, query string, args ...any) (n int, err error) {
	err = d.QueryRowContext(ctx, query, args...).Scan(&n)
	return n, err
}

// commit runs a step of the script, if the one before it was the last.
func (d *database) commit(ctx context.Context, step int, statements []app.Statement) error {
	tx, err := d.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it has nothing to do.
	result, err := tx.ExecContext(ctx, fmt.Sprintf("UPDATE cellar_demo SET steps_done = %d WHERE steps_done = %d", step, step-1))
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); err != nil || n == 0 {
		return cmp.Or(err, errors.New("another `cellar demo app` is working in this database"))
	}
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement.SQL()); err != nil {
			return err
		}
	}
	return tx.Commit()
}
