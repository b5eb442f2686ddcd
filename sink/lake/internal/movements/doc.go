// Package movements is what both table formats share: the columns of
// cellar_movements, their Parquet files, and a table's position in its ledger.
package movements
