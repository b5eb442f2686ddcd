package mysql

import (
	"fmt"
	"slices"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
)

func qualified(database, table string) string {
	return schema.Quote(database) + "." + schema.Quote(table)
}

func (c *conn) tableNames(database string) (names []string, err error) {
	rows, err := c.query("SHOW FULL TABLES FROM " + schema.Quote(database))
	if errorCode(err) == mysql.ER_BAD_DB_ERROR {
		return nil, errNoDatabase(database)
	}
	for _, row := range rows {
		if row[1] == "BASE TABLE" {
			names = append(names, row[0])
		}
	}
	slices.Sort(names)
	return names, c.needing("SELECT", schema.Quote(database)+".*", err)
}

func errNoDatabase(database string) error {
	return fmt.Errorf("the server has no database %q that this user may see: check the end of the URL, and the user's right to SELECT", database)
}

// catalog reads the definitions of all of a database's tables.
func (c *conn) catalog(database string) (*schema.Catalog, error) {
	names, err := c.tableNames(database)
	if err != nil {
		return nil, err
	}
	return c.catalogOf(database, names)
}

// catalogOf leaves out names that are views, or nothing that the user may see.
func (c *conn) catalogOf(database string, names []string) (*schema.Catalog, error) {
	rows, err := c.query("SELECT default_character_set_name FROM information_schema.schemata WHERE schema_name = " + literal(database))
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errNoDatabase(database)
	}
	catalog := &schema.Catalog{
		Database: database, Charset: rows[0][0], MariaDB: c.mariaDB, FoldsCase: c.foldsCase, Tables: map[string]*schema.Table{},
	}
	for _, name := range names {
		row, err := c.queryRow("SHOW CREATE TABLE " + qualified(database, name))
		switch code := errorCode(err); {
		case err == nil && len(row) == 2: // A view's row is longer.
			catalog.Define(name, row[1])
		case err == nil, denied(err), code == mysql.ER_NO_SUCH_TABLE, code == mysql.ER_WRONG_TABLE_NAME:
		case isConnectionLost(err), code == 0, code == mysql.ER_LOCK_WAIT_TIMEOUT:
			return nil, fmt.Errorf("read the definition of table %s: %w", name, err)
		default: // A crashed table that nobody uses must not stop the others.
			catalog.Tables[catalog.Key(name)] = &schema.Table{Unknown: "the server cannot open it: " + err.Error()}
		}
	}
	return catalog, nil
}

func knownTable(catalog *schema.Catalog, name string) (*schema.Table, error) {
	switch table := catalog.Table(name); {
	case table == nil:
		return nil, &capture.NoTableError{Table: name}
	case table.Unknown != "":
		return nil, fmt.Errorf("the columns of table %s are unknown, because %s", name, table.Unknown)
	default:
		return table, nil
	}
}

func namesOf(tables []capture.Selection) []string {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Table
	}
	return names
}
