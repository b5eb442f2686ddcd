// Package render shows a ledger to people and to programs: as a table, as CSV,
// or as a JSON object a line.
//
// Names and notes come from someone else's database. Whatever they hold, they
// cannot steer a terminal, forge a line, or run as a formula in a spreadsheet.
package render
