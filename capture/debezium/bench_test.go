package debezium

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
)

// BenchmarkBacklog reads transactions of two updates and an insert, as JSON with
// schemas of a usual size, from memory.
func BenchmarkBacklog(b *testing.B) {
	app := &bench{shelf: &shelf{topics: map[string]*shelfTopic{}}, dialect: postgresDialect, metadata: true, n: 10}
	schema := `{"doc":"` + strings.Repeat("x", 3000) + `","fields":[{"field":"after","fields":[{"field":"id","type":"int32"},{"field":"litres","type":"int32"}]}]}`
	for n := range b.N {
		for _, r := range app.commit(fmt.Sprintf("u tanks 1 %d; u tanks 2 %[1]d; c work %[1]d 1", n)) {
			r.Value = fmt.Appendf(nil, `{"schema":%s,"payload":%s}`, schema, r.Value)
			app.put(r)
		}
	}
	tables := []capture.Selection{{Table: "tanks", Columns: []string{"id", "litres"}}, {Table: "work", Columns: []string{"id", "litres"}}}
	stream, err := sourceOn(app.shelf).Stream(b.Context(), tables, capture.Checkpoint{Memory: []byte(`{"debezium": 1, "prefix": "app"}`)})
	b.ResetTimer()
	for n := 0; n < b.N && err == nil; n++ {
		var batch capture.Batch
		if batch, err = stream.Next(b.Context()); err == nil && len(batch.Changes) != 3 {
			b.Fatalf("got %+v, want a transaction", batch)
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}
