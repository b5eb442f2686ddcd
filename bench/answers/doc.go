// Answers times the built cellar program on five years of a large cellar, with
// 70,000 vessels and 5 million postings. It prints a Markdown table, and exits with
// status 1 if a target is missed or two commands disagree on a millilitre.
//
//	go run ./bench/answers
//	go run ./bench/answers -size 0.05
//	go run ./bench/answers -folder data -prepare && go run ./bench/answers -folder data
//
// Building each index is held against reading and checking the chain, the whole cellar
// on a past day against the plain query of `cellar sql`, and one vessel against the same
// in a cellar a tenth as large. A time is that of the whole process, with its files in
// the page cache. The targets are for size 1 on two idle cores.
package main
