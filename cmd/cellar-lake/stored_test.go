package main

import (
	"context"
	"encoding/hex"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

var record = flag.String("record", "", "store a table of each format in testdata/stored, under this `name`")

// These say how much of the ledger's own fixture has been taken in by stored tables,
// and by a table of movements from before there were others beside it.
const storedEvents, storedAlone = 4, 1

// suffixes end the names of a lake's three folders.
var suffixes = []string{"", "_postings", "_facts"}

// TestStoredTablesGrow appends to tables that earlier programs wrote. They stand
// on S3, because an Iceberg table names its own place, and that one is the same
// on every machine.
func TestStoredTablesGrow(t *testing.T) {
	data, events := readFixture(t)
	for _, format := range []string{"delta", "iceberg"} {
		place := func(t *testing.T, folder string) table {
			to := newTable(t, format+" on S3")
			to.Location = "s3://" + servers.SeaweedBucket + "/stored/" + filepath.Base(folder)
			return to
		}
		if *record != "" {
			folder := filepath.Join("testdata", "stored", *record+"-"+format)
			to := place(t, folder)
			must(t, to.open(t).CatchUp(t.Context(), fixedLog{data: data[:storedEvents]}))
			for _, suffix := range suffixes {
				must(t, request{table: place(t, folder+suffix), Action: "download", Folder: folder + suffix}.send(t, nil))
			}
		}
		folders, _ := filepath.Glob(filepath.Join("testdata", "stored", "*-"+format))
		if len(folders) == 0 {
			t.Fatalf("no %s table is stored", format)
		}
		for _, folder := range folders {
			t.Run(filepath.Base(folder), func(t *testing.T) {
				to := place(t, folder)
				stored, _ := filepath.Glob(folder + "*")
				for _, one := range stored {
					must(t, request{table: place(t, one), Action: "upload", Folder: one}.send(t, nil))
				}
				if len(stored) == 1 {
					to.holds(t, events[:storedAlone])
				} else {
					to.holdsAll(t, events[:storedEvents])
				}
				must(t, to.open(t).CatchUp(t.Context(), fixedLog{data: data}))
				to.holdsAll(t, events)
			})
		}
	}
}

// readFixture returns the ledger's fixture, and after it an adjust and a describe, so that each table has rows to append.
func readFixture(t *testing.T) (data [][]byte, events []ledger.Event) {
	text, err := os.ReadFile(filepath.Join("..", "..", "ledger", "testdata", "events.v1.hex"))
	must(t, err)
	var head ledger.Head
	for line := range strings.FieldsSeq(string(text)) {
		stored, err := hex.DecodeString(line)
		must(t, err)
		e, err := ledger.Decode(stored)
		must(t, err)
		_, err = head.Follow(stored)
		must(t, err)
		data, events = append(data, stored), append(events, e)
	}
	adjust, describe := events[0], events[storedEvents-1]
	if len(adjust.Postings) == 0 || describe.Subject == nil {
		t.Fatal("each table must have rows to store")
	}
	for _, e := range []ledger.Event{adjust, describe} {
		e.ID = ledger.NewID(e.Site, 2, "appended", head.Seq)
		record, err := head.Append(&e, head.RecordedTime, nil)
		must(t, err)
		data, events = append(data, record.Data()), append(events, e)
	}
	return data, events
}

// fixedLog serves events in the very bytes in which they were stored.
type fixedLog struct {
	sink.Log
	data [][]byte
}

func (f fixedLog) Status(context.Context) (status sink.Status, err error) {
	for _, data := range f.data {
		if _, err := status.Head.Follow(data); err != nil {
			return status, err
		}
	}
	return status, nil
}

func (f fixedLog) Read(_ context.Context, offset int64, _ bool, each func(sink.Stored) error) (err error) {
	for ; err == nil && offset < int64(len(f.data)); offset++ {
		err = each(sink.Stored{Offset: offset, Data: f.data[offset]})
	}
	return err
}
