// Package sqlite reads the SQLite file of a running app.
//
// An ordinary reader could harm the app. With a rollback journal its lock makes the
// app's commit fail, and with a write-ahead log it may leave files beside the
// database that the app's user cannot write. So this one takes no lock and makes no
// file: it shows SQLite an image of the last commit, and afterwards checks that the
// app did not write underneath. If it did, the reading counts for nothing.
package sqlite
