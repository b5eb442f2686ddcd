// Fidelity scores the ledger against what a simulated cellar really did, for each
// shape of app, manner of committing and share of the work that is logged. It
// prints a Markdown table, and exits with status 1 if a target is missed. Package
// internal/dev/sim/score defines each measure.
//
//	go run ./bench/fidelity
//	go run ./bench/fidelity -cells
//	go run ./bench/fidelity -manner typed -list found,false-movements
//	go run ./bench/fidelity -shape tanks -manner typed -logging 0 -seed 1 -seeds 1 -list found -explain 5
//
// The same flags always give the same figures.
package main
