package servers

import (
	"context"
	"database/sql"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	_ "github.com/go-sql-driver/mysql" // the "mysql" driver
)

// mysql is the dialect of both MySQL and MariaDB.
type mysql struct{}

func (m mysql) initCommand(ctx context.Context, s *Server) *exec.Cmd {
	if s.Engine.Name == "mariadb" {
		return s.Command(ctx, "mariadb-install-db",
			append(m.folderArgs(s), "--auth-root-authentication-method=normal", "--skip-test-db")...)
	}
	args := append(m.folderArgs(s), "--initialize-insecure", "--performance-schema=OFF", "--innodb-flush-log-at-trx-commit=0")
	for _, setting := range s.Settings {
		// MySQL refuses to start if this differs from what the data was made with.
		if strings.HasPrefix(strings.ReplaceAll(setting, "-", "_"), "lower_case_table_names=") {
			args = append(args, "--"+setting)
		}
	}
	return s.Command(ctx, "mysqld", args...)
}

func (m mysql) serveArgs(s *Server) []string {
	return append(m.folderArgs(s),
		"--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.Port), "--socket="+filepath.Join(s.folder, "socket"))
}

func (mysql) folderArgs(s *Server) []string {
	// A starting server clears its tmpdir of temporary tables, other servers' too.
	args := []string{"--no-defaults", "--datadir=" + s.DataDir, "--tmpdir=" + s.folder}
	if isRoot() {
		args = append(args, "--user=root")
	}
	return args
}

func (mysql) settings(e Engine) []string {
	// Commits are written but not synced, which is enough to outlive Kill.
	settings := []string{"server-id=1", "log-bin=bin", "character-set-server=utf8mb4",
		"innodb-flush-log-at-trx-commit=2", "sync-binlog=0", "performance-schema=OFF"}
	switch {
	case e.Name == "mariadb":
		return append(settings, "binlog-format=ROW")
	case e.Version == "5.7":
		return settings
	default:
		return append(settings, "mysqlx=OFF", "gtid-mode=ON", "enforce-gtid-consistency=ON")
	}
}

func (mysql) signals() signals { return signals{stop: syscall.SIGTERM, crash: syscall.SIGKILL} }

func (mysql) open(addr, database string) (*sql.DB, error) {
	return sql.Open("mysql", fmt.Sprintf("root@tcp(%s)/%s", addr, database))
}

func (mysql) bridgeURL(addr, database string) string {
	return fmt.Sprintf("mysql://bridge:bridge@%s/%s", addr, database)
}

// The bridge gets the rights to read and to replicate, and no others.
func (mysql) provision(ctx context.Context, admin *sql.DB) error {
	if _, err := admin.ExecContext(ctx, "CREATE USER IF NOT EXISTS bridge IDENTIFIED BY 'bridge'"); err != nil {
		return err
	}
	_, err := admin.ExecContext(ctx, "GRANT SELECT, LOCK TABLES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO bridge")
	return err
}

func (m mysql) drop(ctx context.Context, admin *sql.DB, database string) error {
	// An open transaction would hold the drop up for good.
	ids, err := m.connections(ctx, admin, database)
	if err != nil {
		return err
	}
	for _, id := range ids {
		_, _ = admin.ExecContext(ctx, "KILL "+id) // It may have ended by itself.
	}
	_, err = admin.ExecContext(ctx, "DROP DATABASE IF EXISTS "+database)
	return err
}

func (mysql) connections(ctx context.Context, admin *sql.DB, database string) (ids []string, err error) {
	rows, err := admin.QueryContext(ctx, "SELECT id FROM information_schema.processlist WHERE db = ?", database)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}

func (mysql) split(script string) []string { return splitScript(script, mysqlToken) }
