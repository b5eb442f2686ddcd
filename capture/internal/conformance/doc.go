// Package conformance holds every source to the promises of [capture.Source],
// on real servers. Its SQL runs on PostgreSQL, MySQL and MariaDB alike, and that of
// [RunVersions] on SQLite too.
package conformance
