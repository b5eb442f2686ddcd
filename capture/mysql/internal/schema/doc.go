// Package schema follows the tables of one database through the statements in a
// binary log, which by default names neither columns nor character sets.
//
// Statements are read by TiDB's parser. What cannot be read is never guessed at:
// the tables that it may concern become unknown until they are defined afresh.
package schema
