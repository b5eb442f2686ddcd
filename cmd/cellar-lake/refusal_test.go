package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

func TestRefusesAnotherLedger(t *testing.T) {
	on(t, everyKind[:2], func(t *testing.T, to table) {
		s, other, backup := newSite(t, 12), newSite(t, 13), newSite(t, 12)
		s.Write(200)
		s.copyTo(to)

		other.refuses(to, "the ledger has only 0")
		other.WriteAll()
		other.refuses(to, "is not the ledger's")
		backup.Write(100)
		backup.refuses(to, "the ledger has only 100")
		to.holds(t, s.Written())
	})
}

// altered is a log in which someone has changed one event's site.
type altered struct {
	sink.Log
	seq int64
}

func (a altered) Read(ctx context.Context, offset int64, follow bool, each func(sink.Stored) error) error {
	return a.Log.Read(ctx, offset, follow, func(stored sink.Stored) error {
		if stored.Offset == a.seq-1 {
			stored.Data = bytes.Replace(stored.Data, []byte("hillside"), []byte("seashore"), 1)
		}
		return each(stored)
	})
}

func TestRefusesABrokenChain(t *testing.T) {
	s, to := newSite(t, 14), newTable(t, "delta on disk")
	s.Write(200)
	for _, seq := range []int64{100, 200} {
		for _, rows := range []int{0, len(rowsOf(s.Events[:seq]))} { // within a commit, and as its last event
			writer := to.open(t)
			writer.BatchRows = rows
			if err := writer.CatchUp(t.Context(), altered{s.Log, seq}); !errors.Is(err, ledger.ErrBrokenChain) {
				t.Errorf("with event %d altered: got %v", seq, err)
			}
			to.holds(t, nil)
		}
	}
}

func TestRefusesRowsOfOthers(t *testing.T) {
	on(t, []string{"delta on disk", "catalog on S3"}, func(t *testing.T, to table) {
		s := newSite(t, 15)
		s.Write(100)
		s.copyTo(to)
		to.suffers(t, "insert")
		s.refuses(to, "another program has added or removed rows")
	})
}

func TestRefusesAMovedIcebergTable(t *testing.T) {
	s, to := newSite(t, 16), newTable(t, "iceberg on disk")
	s.copyTo(to)
	must(t, os.Rename(to.Location, to.Location+"2"))
	to.Location += "2"
	s.refuses(to, "cannot be moved")
}

func TestRefusesAChangedDeltaLog(t *testing.T) {
	for _, c := range []struct{ version, commit, cause string }{
		{"0", `{"commitInfo":{"operation":"CREATE TABLE"}}`, "cellar-lake did not make it"},
		{"1", `{"protocol":{"minReaderVersion":3,"minWriterVersion":7}}`, "beyond writer version 2"},
		{"1", `{"metaData":{"schemaString":"{}"}}`, "other columns"},
		{"1", `{"commitInfo":{"cellarPosition":{"cellar.format":"2"}}}`, "upgrade cellar-lake"},
		{"1", `{"commitInfo":{"cellarPosition":{"cellar.format":"1","cellar.seq":"7"}}}`, "is damaged"},
		{"5", `{"commitInfo":{"operation":"OPTIMIZE"}}`, "neither its log nor a checkpoint"},
	} {
		s, to := newSite(t, 17), newTable(t, "delta on disk")
		s.copyTo(to)
		must(t, os.WriteFile(filepath.Join(to.Location, "_delta_log", "0000000000000000000"+c.version+".json"), []byte(c.commit), 0o600))
		s.refuses(to, c.cause)
	}
}

func TestSaysWhatS3Refuses(t *testing.T) {
	s, to := newSite(t, 18), newTable(t, "delta on S3")
	s.refuses(table{Format: "delta", Location: "s3://no-such-bucket/movements"}, "no such bucket")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	s.refuses(to, "check the credentials")
}
