// Package binlog reads the events of a binary log from a server, and takes them
// apart as far as that is possible without knowing any table's definition.
//
// It uses go-mysql's connection but not its syncer or row decoder. The syncer
// reconnects without proof that it is reading the same log. The decoder inflates
// a compressed transaction in one piece, keeps only the first of a partial JSON
// update's edits, decodes columns that nobody asked for, and quotes rows in errors.
package binlog
