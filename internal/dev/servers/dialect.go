package servers

import (
	"context"
	"database/sql"
	"os/exec"
)

// A dialect is what differs between Postgres and the MySQL family.
type dialect interface {
	// initCommand creates the server's data folder.
	initCommand(ctx context.Context, s *Server) *exec.Cmd
	// serveArgs tell the server's program where its data is and where to listen.
	serveArgs(s *Server) []string
	// settings are the default "name=value" options.
	settings(e Engine) []string
	signals() signals

	// open connects as the administrator. An empty database is none in particular.
	open(addr, database string) (*sql.DB, error)
	// bridgeURL is how the bridge connects.
	bridgeURL(addr, database string) string
	// provision creates the account that bridgeURL names.
	provision(ctx context.Context, admin *sql.DB) error
	// drop removes a database, even one that is in use.
	drop(ctx context.Context, admin *sql.DB, database string) error
	// split cuts a script into its statements.
	split(script string) []string
}
