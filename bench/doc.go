// Bench measures how fast the built cellar program drains a source, and how much
// memory it takes. It starts its own servers, and needs Linux.
//
//	go run ./bench
//	go run ./bench -parts backlog -transactions 20000
//
// The part "backlog" has many small transactions on Postgres, and holds the bridge
// against pg_recvlogical, which only discards what it reads. The part "huge" has one
// large transaction, on Postgres and on MariaDB. A figure counts only if the ledger
// is complete. The exit status is 1 if it is not, or if a limit is missed.
//
// A trial (trials.go) is a workload (workload.go) and the readers (readers.go) that
// each drain it in turn. The limits are for the default sizes, on idle cores.
package main
