// Package demo shows the bridge at work without a winery at hand. [RunApp] plays
// a cellar app on a database, and [Run] puts that, a private Postgres or a
// SQLite file, the bridge and the web page together in a temporary folder.
package demo
