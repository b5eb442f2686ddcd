// Package capture describes committed row changes and the sources that deliver
// them. It knows tables, rows and log positions, and nothing of wine.
//
// Each subpackage implements [Source] for one kind of database or file, and passes
// one shared conformance suite on real servers, as far as its nature allows.
package capture
