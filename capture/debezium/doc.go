// Package debezium captures from the change topics that a Debezium connector
// writes to Kafka: for Postgres, MySQL, MariaDB, SQL Server or Oracle.
//
// Debezium spreads one ordered log over topics and partitions, and after a crash
// sends a part of it again. This package merges the partitions back by the
// database's own positions, drops what a partition has held before, and uses the
// transaction topic, if there is one, to know that nothing is still on its way.
//
// It only reads. It joins no consumer group: its offsets are in the checkpoint.
package debezium
