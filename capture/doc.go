// Package capture describes committed row changes and the sources that deliver
// them. It knows tables, rows and log positions, and nothing of wine.
//
// Each subpackage implements [Source] for one kind of database, and passes one
// shared conformance suite on real servers.
package capture
