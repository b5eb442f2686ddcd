// Package server is the site's one listener: the HTTP API, MCP and the web page,
// behind tokens. It owns all authentication, and hands each request on with its user.
package server
