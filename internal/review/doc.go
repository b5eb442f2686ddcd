// Package review is where proposals are made, listed and decided. The commands, the
// HTTP API, the web page and the MCP tools all come here, and it goes through the
// ledger's one writer.
//
// It takes names on trust: whoever calls it must know who is asking, and must keep
// agents from [Desk.Decide] and [Desk.Correct].
package review
