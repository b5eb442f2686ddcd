package consumer

import (
	"slices"
	"testing"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
)

// A partition on which two producers' transactions overlap, an offset a letter:
// a and b are their records, and - has no producer. Capitals are committed.
// After a producer's letter, ! is its abort marker and . its commit marker.
var overlapping = [][]string{
	{"A", "A"}, {"a."}, // 0–2
	{"a"}, {"b", "b"}, {"-"}, {"b!"}, // 3–7
	{"B", "B"}, {"a"}, {"b."}, {"a!"}, // 8–12
	{"a"}, {"a!"}, {"A"}, {"a."}, {"a"}, {"a!"}, // 13–18
}

// Its aborted transactions, in the order in which a broker lists them.
var overlappingAborts = []struct{ producer, first, marker int64 }{{'b', 4, 7}, {'a', 3, 12}, {'a', 13, 14}, {'a', 17, 18}}

// answer does as a broker would that has room for so many batches.
func answer(from int64, room int) *fetch.ResponsePartition {
	var stream protocol.RecordStream
	var offset int64
	for _, letters := range overlapping {
		if len(stream.Records) == room {
			break
		}
		base := offset
		offset += int64(len(letters))
		if offset > from {
			stream.Records = append(stream.Records, batchOf(base, letters))
		}
	}
	response := &fetch.ResponsePartition{RecordSet: protocol.RecordSet{Records: &stream}}
	for _, abort := range overlappingAborts {
		if abort.marker >= from && abort.first < offset {
			response.AbortedTransactions = append(response.AbortedTransactions,
				fetch.ResponseTransaction{ProducerID: abort.producer, FirstOffset: abort.first})
		}
	}
	return response
}

func batchOf(base int64, letters []string) protocol.RecordReader {
	producer := int64(letters[0][0] | 0x20) // lower case
	if mark := letters[0][1:]; mark != "" {
		marker := protocol.NewControlBatch(protocol.ControlRecord{Offset: base, Type: map[string]int16{"!": 0, ".": 1}[mark]})
		marker.ProducerID = producer
		return marker
	}
	records := make([]protocol.Record, len(letters))
	for i := range records {
		records[i].Offset = base + int64(i)
	}
	batch := &protocol.RecordBatch{ProducerID: -1, Records: protocol.NewRecordReader(records...)}
	if producer != '-' {
		batch.ProducerID, batch.Attributes = producer, protocol.Transactional
	}
	return batch
}

func TestWhereAFetchBeginsAndEndsMakesNoDifference(t *testing.T) {
	const end = 19
	for start := range int64(end) {
		want := slices.DeleteFunc([]int64{0, 1, 6, 8, 9, 15}, func(offset int64) bool { return offset < start })
		for room := 1; room <= len(overlapping); room++ {
			var got []int64
			next := start
			for next < end {
				p, err := committed(answer(next, room), next)
				if err != nil {
					t.Fatal(err)
				}
				for _, r := range p.records {
					got = append(got, r.offset)
				}
				next = p.next
			}
			if !slices.Equal(got, want) || next != end {
				t.Errorf("from %d, %d batches a fetch: got %v up to %d, want %v", start, room, got, next, want)
			}
		}
	}
}
