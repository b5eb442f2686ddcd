// Package e2e tests the cellar program from outside: it is built once, and run as
// a process against real databases and a real broker.
//
// The cases in testdata/days say what a day's SQL must become in the ledger, and
// testdata/README.md says how to add one. The other tests crash, pause, starve and
// misconfigure the program.
//
// CELLAR_BIN names a program to test in place of a fresh build. CELLAR_TEST_MATRIX=1
// runs every engine with both logs, and -seed changes the random choices.
package e2e
