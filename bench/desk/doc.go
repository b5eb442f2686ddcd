// Desk times what a person waits for in the built cellar program: a long review queue,
// the count of a large cellar, and the pages while the bridge is at work. It prints a
// Markdown table, and exits with status 1 if a target is missed or a result is wrong.
//
//	go run ./bench/desk
//	go run ./bench/desk -size 0.1 -parts queue
//
// The queue has 20,000 unexplained adjusts in 200 tanks, and is held against one a tenth
// as long. The counts have 70,000 vessels and no source. The pages are those of as many
// vessels in Postgres, with 30,000 unexplained adjusts. The targets are for size 1 on idle cores.
package main
