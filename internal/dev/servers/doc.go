// Package servers runs private, throw-away Postgres, MariaDB, MySQL, Kafka,
// Debezium and SeaweedFS servers for the demo, the benchmarks and the tests.
//
// Each server is a child process with a temporary folder and a loopback port.
// Its programs come from the machine, or else are installed once into
// [CacheDir]. Nothing here needs Docker, and nothing here is fit for real data:
// administrators have no password and writes are not synced.
//
// Tests use the subpackage servertest, which adds sharing, cleanup and containers.
package servers
