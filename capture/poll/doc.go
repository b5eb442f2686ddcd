// Package poll captures from a database without its log, by reading the selected
// tables again and again: PostgreSQL, MySQL and MariaDB with no right but SELECT,
// and SQLite files.
//
// What was done between two polls comes as one transaction, so a poll cannot see a
// change that was taken back, nor the order of the work. Values are spelled as the
// sources that read a log spell them.
package poll
