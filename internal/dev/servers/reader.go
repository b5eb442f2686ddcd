package servers

import (
	"context"
	"fmt"
	"net/url"
)

// ReaderURL makes a user who may only SELECT from the database's tables, those made
// later too, and returns that user's way in. Call it once for a database.
func (d *Database) ReaderURL(ctx context.Context) (string, error) {
	const password = "only-reads"
	script := "CREATE USER %[1]s IDENTIFIED BY '%[2]s'; GRANT SELECT ON `%[3]s`.* TO %[1]s"
	switch d.Engine.Name {
	case SQLite.Name:
		return d.URL, nil
	case "postgres":
		script = `CREATE ROLE %[1]s LOGIN PASSWORD '%[2]s'; GRANT CONNECT ON DATABASE %[3]s TO %[1]s;
			GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s; ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO %[1]s`
	}
	address, err := url.Parse(d.URL)
	if err != nil {
		return "", err
	}
	address.User = url.UserPassword(d.Name+"_reader", password)
	return address.String(), d.Exec(ctx, fmt.Sprintf(script, address.User.Username(), password, d.Name))
}
