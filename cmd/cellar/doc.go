// Cellar follows a winery's database or spreadsheet, works out what happened
// in the cellar, and keeps that in a ledger from which every volume is computed.
//
// Answers go to standard output, and logs and errors to standard error. The exit
// status is 0 when done, 1 when something failed or a check does not hold, and 2
// for wrong usage or configuration.
package main
