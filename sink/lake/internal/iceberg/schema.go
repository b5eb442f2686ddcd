package iceberg

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/cellarledger/cellarledger/sink/lake/internal/movements"
)

var types = map[movements.Type]iceberg.Type{
	movements.Text:   iceberg.PrimitiveTypes.String,
	movements.Long:   iceberg.PrimitiveTypes.Int64,
	movements.Time:   iceberg.PrimitiveTypes.TimestampTz,
	movements.Litres: iceberg.DecimalTypeOf(18, 3),
}

func tableSchema() *iceberg.Schema {
	fields := make([]iceberg.NestedField, len(movements.Columns))
	for i, column := range movements.Columns {
		fields[i] = iceberg.NestedField{ID: i + 1, Name: column.Name, Type: types[column.Type], Required: !column.Optional}
	}
	return iceberg.NewSchema(0, fields...)
}

// tableProperties are those of a new table. Without merging, a query would open
// a manifest for every commit.
func tableProperties() iceberg.Properties {
	return iceberg.Properties{table.PropertyFormatVersion: "2", table.ManifestMergeEnabledKey: "true"}
}

// checkShape refuses a table that our files would not fit.
func checkShape(t *table.Table) error {
	ours, theirs := tableSchema(), t.Schema()
	fits := ours.NumFields() == theirs.NumFields() && t.Spec().IsUnpartitioned()
	for _, want := range ours.Fields() {
		got, found := theirs.FindFieldByID(want.ID)
		fits = fits && found && got.Name == want.Name && got.Type.Equals(want.Type) && got.Required == want.Required
	}
	if !fits {
		return fmt.Errorf("another program has set other columns or partitions: %w", movements.ErrForeign)
	}
	if version := t.Metadata().Version(); version != 2 {
		return fmt.Errorf("it has Iceberg format version %d, not 2: %w", version, movements.ErrForeign)
	}
	return nil
}

// describe returns a file's entry in a manifest.
func describe(file movements.File, location string, spec iceberg.PartitionSpec) (iceberg.DataFile, error) {
	entry, err := iceberg.NewDataFileBuilder(spec, iceberg.EntryContentData, location, iceberg.ParquetFile,
		nil, nil, nil, int64(len(file.Rows)), int64(len(file.Data)))
	if err != nil {
		return nil, err
	}
	lows, highs := map[int][]byte{}, map[int][]byte{}
	for i, column := range movements.Columns {
		if column.Bounded {
			low, high := column.Bounds(file.Rows)
			lows[i+1] = binary.LittleEndian.AppendUint64(nil, uint64(low))
			highs[i+1] = binary.LittleEndian.AppendUint64(nil, uint64(high))
		}
	}
	return entry.LowerBoundValues(lows).UpperBoundValues(highs).Build(), nil
}
