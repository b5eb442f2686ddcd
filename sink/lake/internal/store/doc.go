// Package store keeps a table's files on a local disk or in S3-compatible
// storage. A file appears whole or not at all, and nothing here deletes one.
package store
