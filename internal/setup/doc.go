// Package setup writes a first cellar.yaml for a database that it has never seen.
//
// It surveys the tables and some of their rows, works out which columns refer to
// which tables, and then looks for the vessels, the stored volumes, the lots, the
// thermometers and the logs of work, in that order. Names and values are both
// evidence, and neither is proof: each doubt becomes a comment in the file.
package setup
