// Package sql runs a user's SQL over the views of a projection. A query cannot
// write or reach another file, and ends at a limit of time, rows and memory.
//
// It calls SQLite's own functions and not database/sql, whose driver cannot confine a query.
package sql
