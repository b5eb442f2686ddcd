// Package mysql captures changes from the row binlog of MySQL 5.7 and later and of MariaDB.
//
// It creates nothing in the server, and needs only SELECT, LOCK TABLES,
// REPLICATION SLAVE and REPLICATION CLIENT. The server therefore keeps nothing for
// us, and a checkpoint must carry two things of its own:
//
//   - The definitions of the database's tables, since the log does not name columns.
//     They follow the DDL in the log, so a backlog is read as of its own time.
//   - Proof of which log it belongs to. A restored server reuses file names, offsets
//     and GTIDs, so a position ends in a checksum of its transaction, and every
//     connection finds that transaction again before it reads on.
//
// A transaction is read to its end before any of it is delivered, because its last
// events may take back the first.
//
// Package poll reads whole versions of the tables through the same code.
package mysql
