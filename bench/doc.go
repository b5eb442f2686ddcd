// Bench holds the built cellar program against Debezium and against readers that
// do nothing but read. It starts its own servers, and needs Linux.
//
//	go run ./bench
//	go run ./bench -parts postgres,mysql -transactions 20000
//
// The parts (parts.go):
//
//	postgres, mysql  a backlog of small transactions, drained by every reader
//	growth           ten times that backlog, and a restart after it
//	live             commit to consumer, and what a reader costs the app
//	huge             the memory that one large transaction takes
//	past             init on 400 tables, and a first run that books years of their log
//
// Each figure is the median of its repeats, and counts only if the output is
// complete. The exit status is 1 if it is not, or if a target is missed. The targets
// are for the default sizes, on idle cores. docs/internals/figures.md has the method.
package main
