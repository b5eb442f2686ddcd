package servers

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
)

// Endpoint is a running database server whose administrator has no password.
type Endpoint struct {
	Engine Engine
	Addr   string // host:port
}

// Database is one database on a server.
type Database struct {
	Name   string
	Engine Engine
	// URL is the bridge's way in: Postgres's superuser, or a MySQL user with only
	// SELECT, LOCK TABLES, REPLICATION SLAVE and REPLICATION CLIENT.
	URL string
	// DB is the app's way in, with all rights.
	DB *sql.DB

	server Endpoint
}

// Provision waits for a new server to answer and creates the bridge's account.
// [Server.Start] does this by itself.
func (e Endpoint) Provision(ctx context.Context) error {
	if err := retry(ctx, e.ping); err != nil {
		return fmt.Errorf("reach %s at %s: %w", e.Engine, e.Addr, err)
	}
	return e.connect("", func(admin *sql.DB) error { return e.Engine.dialect().provision(ctx, admin) })
}

// NewDatabase creates an empty database with a name of its own.
func (e Endpoint) NewDatabase(ctx context.Context) (*Database, error) {
	name := "cellar_" + strings.ToLower(rand.Text()[:8])
	err := e.connect("", func(admin *sql.DB) error {
		_, err := admin.ExecContext(ctx, "CREATE DATABASE "+name)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("create a database on %s: %w", e.Engine, err)
	}
	return e.Database(name)
}

// Database opens a database that exists already, as on a standby or a copy.
func (e Endpoint) Database(name string) (*Database, error) {
	dialect := e.Engine.dialect()
	db, err := dialect.open(e.Addr, name)
	if err != nil {
		return nil, err
	}
	return &Database{Name: name, Engine: e.Engine, URL: dialect.bridgeURL(e.Addr, name), DB: db, server: e}, nil
}

func (e Endpoint) ping(ctx context.Context) error {
	return e.connect("", func(admin *sql.DB) error { return admin.PingContext(ctx) })
}

// connect lends use a pool of its own, which shares no session with any other.
func (e Endpoint) connect(database string, use func(*sql.DB) error) error {
	db, err := e.Engine.dialect().open(e.Addr, database)
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db)
}

// Exec runs a script on a fresh connection, as psql or the mysql client would:
// each statement commits alone unless it follows a BEGIN. It stops at the first
// error, and a transaction that the script leaves open is rolled back.
func (d *Database) Exec(ctx context.Context, script string) error {
	if d.Engine == SQLite {
		return d.execSQLite(ctx, script)
	}
	return d.server.connect(d.Name, func(db *sql.DB) error {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		for _, statement := range d.Engine.dialect().split(script) {
			if _, err := conn.ExecContext(ctx, statement); err != nil {
				return fmt.Errorf("%.200s: %w", statement, err)
			}
		}
		return nil
	})
}

// Drop closes DB, cuts every other connection, and removes the database with
// its replication slots. It keeps trying until ctx ends.
func (d *Database) Drop(ctx context.Context) error {
	_ = d.DB.Close() // A test may have broken its connections on purpose.
	return d.server.connect("", func(admin *sql.DB) error { return d.Engine.dialect().drop(ctx, admin, d.Name) })
}
