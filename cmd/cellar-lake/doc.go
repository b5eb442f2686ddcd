// Command cellar-lake follows a ledger into an Apache Iceberg or Delta Lake table.
//
// It is a program of its own so that cellar need not link Iceberg and Arrow.
package main
