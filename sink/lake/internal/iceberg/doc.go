// Package iceberg appends to an Apache Iceberg table of format version 2, which
// is kept in a folder or in a REST catalog.
package iceberg
