// Package query is the one way to ask the ledger. A question is declared once, in a file of
// its own, with its parameters and its answer. The commands, the API's routes and the MCP
// tools are made from [All], and the web page calls the same methods of [Site].
//
// The packages beneath it work the figures out. The JSON names here are a promise.
package query
