package backup

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// A file is a line with the version, a Zstandard stream of items, and the SHA-256 of both.
const (
	magic   = "cellar backup "
	version = 1
	// windowBytes is the most memory that the stream may ask of its reader.
	windowBytes = 8 << 20
)

var firstLine = fmt.Sprintf("%s%d\n", magic, version)

// The tags of items, in the order in which they come.
const (
	tagEntry    = 'S'
	tagOutcome  = 'O'
	tagEvent    = 'E'
	tagManifest = 'M'
)

// item is stored as its tag, the lengths of key and value in four big-endian bytes
// each, the key and the value.
type item struct {
	tag   byte
	key   string
	value []byte
}

// Manifest says what a backup holds.
type Manifest struct {
	Site  string      `json:"site"`
	Head  ledger.Head `json:"head"`
	Taken time.Time   `json:"taken_ts"`
	// LeftOut are the offsets of foreign records among the log's events. They are not stored.
	LeftOut []int64 `json:"-"`
}

// encoder writes a file. It keeps its first error.
type encoder struct {
	out    io.Writer
	sum    hash.Hash
	stream *zstd.Encoder
	err    error
}

func newEncoder(out io.Writer) (*encoder, error) {
	e := &encoder{out: out, sum: sha256.New()}
	summed := io.MultiWriter(out, e.sum)
	_, e.err = io.WriteString(summed, firstLine)
	if e.err == nil {
		// One core is enough: the machine may be the app's.
		e.stream, e.err = zstd.NewWriter(summed, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(windowBytes))
	}
	return e, e.err
}

func (e *encoder) put(it item) error {
	header := binary.BigEndian.AppendUint32([]byte{it.tag}, uint32(len(it.key)))
	header = binary.BigEndian.AppendUint32(header, uint32(len(it.value)))
	for _, piece := range [][]byte{append(header, it.key...), it.value} {
		if e.err == nil {
			_, e.err = e.stream.Write(piece)
		}
	}
	return e.err
}

func (e *encoder) finish() error {
	if e.err == nil {
		e.err = e.stream.Close()
	}
	if e.err == nil {
		_, e.err = e.out.Write(e.sum.Sum(nil))
	}
	return e.err
}

// errMalformed marks a stream that no release wrote.
var errMalformed = errors.New("it is malformed")

// decode gives the items of a stream. The receiver may keep them.
func decode(compressed io.Reader, each func(item) error) error {
	stream, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowBytes))
	if err != nil {
		return err
	}
	defer stream.Close()
	for in := bufio.NewReader(stream); ; {
		var header [9]byte
		if n, err := io.ReadFull(in, header[:]); n == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w: %w", errMalformed, err)
		}
		key, value := int64(binary.BigEndian.Uint32(header[1:])), int64(binary.BigEndian.Uint32(header[5:]))
		if key+value > sink.MaxEntryBytes {
			return fmt.Errorf("%w: an item takes %d bytes, and %d is the most", errMalformed, key+value, sink.MaxEntryBytes)
		}
		body := make([]byte, key+value)
		if _, err := io.ReadFull(in, body); err != nil {
			return fmt.Errorf("%w: %w", errMalformed, err)
		}
		if err := each(item{tag: header[0], key: string(body[:key]), value: body[key:]}); err != nil {
			return err
		}
	}
}
