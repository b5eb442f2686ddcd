// Package postgres captures changes from PostgreSQL 11 to 18, through a logical
// replication slot and the built-in pgoutput plugin.
//
// A slot that streams without an error proves little: it may be a new slot of
// the same name, on a server restored from a backup, behind a publication that
// left a table out for an hour. So a checkpoint remembers the server, the
// catalog rows that decide what is published, and the last transaction, and a
// stream holds all three against what it finds.
//
// Package poll reads whole versions of the tables through the same code.
// docs/reference/postgres.md lists the rights, the settings and the gaps.
package postgres
