// Package query is what the HTTP API and the MCP tools say: questions as they
// come over the wire, and answers of a bounded size. Every answer knows all that
// was committed before it was asked.
//
// The JSON names are a promise. A question's jsonschema tags are read by agents.
package query
