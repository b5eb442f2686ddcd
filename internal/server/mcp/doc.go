// Package mcp gives AI agents the ledger as MCP tools. They read and propose: no
// tool changes a volume or decides a proposal, whoever holds the token.
package mcp
