package kafka

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// maxMessageBytes is the largest batch that a broker takes by default.
	maxMessageBytes = 1<<20 + 12
	// batchBytes is below that before compression, with room for headers.
	batchBytes = 1_000_000
)

var (
	// Every client reads Snappy, and it costs the writer least.
	compressor, _ = kgo.DefaultCompressor(kgo.SnappyCompression())
	castagnoli    = crc32.MakeTable(crc32.Castagnoli)
)

// record is one message. A nil value is a tombstone.
type record struct {
	key, value []byte
	headers    []kmsg.Header
	time       time.Time
}

// producer is the identity under which a broker fences batches and drops repeats.
type producer struct {
	id    int64
	epoch int16
}

// anonymous writes outside transactions.
var anonymous = producer{id: -1, epoch: -1}

// batch gathers records in Kafka's format. It keeps its buffers between uses.
type batch struct {
	count            int32
	firstMs, maxMs   int64
	records, scratch []byte
	compressed       bytes.Buffer
}

func (b *batch) fits(r record) bool {
	return b.count == 0 || len(b.records)+len(r.key)+len(r.value) <= batchBytes
}

// add copies a record into the batch.
func (b *batch) add(r record) {
	ms := r.time.UnixMilli()
	if b.count == 0 {
		b.firstMs, b.maxMs = ms, ms
	}
	wire := kmsg.Record{TimestampDelta64: ms - b.firstMs, OffsetDelta: b.count, Key: r.key, Value: r.value, Headers: r.headers}
	// A record begins with its length, which is known only now. The 0 in its place took one byte.
	b.scratch = wire.AppendTo(b.scratch[:0])
	b.records = append(binary.AppendVarint(b.records, int64(len(b.scratch)-1)), b.scratch[1:]...)
	b.count, b.maxMs = b.count+1, max(b.maxMs, ms)
}

// seal returns the batch as it is sent, and empties it.
func (b *batch) seal(p producer, sequence int32) []byte {
	const (
		transactional = 0x10
		// Where the fields that depend on all later bytes stand.
		lengthAt, checksumAt = 8, 17
	)
	wire := kmsg.RecordBatch{
		Magic: 2, PartitionLeaderEpoch: -1,
		ProducerID: p.id, ProducerEpoch: p.epoch, FirstSequence: sequence,
		FirstTimestamp: b.firstMs, MaxTimestamp: b.maxMs,
		NumRecords: b.count, LastOffsetDelta: b.count - 1, Records: b.records,
	}
	if p != anonymous {
		wire.Attributes |= transactional
	}
	b.compressed.Reset()
	if small, codec := compressor.Compress(&b.compressed, b.records); codec > 0 && len(small) < len(b.records) {
		wire.Records, wire.Attributes = small, wire.Attributes|int16(codec)
	}
	sealed := wire.AppendTo(nil)
	binary.BigEndian.PutUint32(sealed[lengthAt:], uint32(len(sealed)-lengthAt-4))
	binary.BigEndian.PutUint32(sealed[checksumAt:], crc32.Checksum(sealed[checksumAt+4:], castagnoli))
	b.clear()
	return sealed
}

func (b *batch) clear() { b.count, b.records = 0, b.records[:0] }
