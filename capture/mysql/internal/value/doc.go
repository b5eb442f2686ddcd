// Package value turns what a server stores into a capture.Value, by two routes
// that must agree: from a query's result and from a row image in the log.
//
// To that end a query fetches the stored bytes or numbers wherever it can, and
// both routes share the code that spells them.
package value
