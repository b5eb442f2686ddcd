package versions

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
)

// hashes has the hash of each row of a table, by its packed key.
type hashes map[string]uint64

// A table's hashes are stored in so many notes, named TABLE/PAGE, so that a change
// rewrites little and a large table needs few. A row's page is the CRC-32 of its
// packed key, modulo pages. A page has for each row, in the order of the keys, the
// key's length as a uvarint, the key, and eight bytes of hash.
const pages = 1024

// mostPageBytes is what a note may hold.
const mostPageBytes = 500 << 10

func pageOf(key string) uint32 { return crc32.ChecksumIEEE([]byte(key)) % pages }

func noteName(table string, page uint32) string { return table + "/" + strconv.Itoa(int(page)) }

// pack appends a value's type, length and text.
func pack(to []byte, value capture.Value) []byte {
	to = binary.AppendUvarint(append(to, byte(value.Type)), uint64(len(value.Text)))
	return append(to, value.Text...)
}

// unpack returns the values of a packed key, or nil if it is damaged.
func unpack(key string) (values []capture.Value) {
	for rest := []byte(key); len(rest) > 0; {
		text, after, ok := cut(rest[1:])
		if !ok {
			return nil
		}
		values, rest = append(values, capture.Value{Type: capture.Type(rest[0]), Text: string(text)}), after
	}
	return values
}

// cut takes a length, and so many bytes, from the front of some data.
func cut(data []byte) (field, rest []byte, ok bool) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil, false
	}
	return data[n : n+int(length)], data[n+int(length):], true
}

func spell(key string) string {
	var texts []string
	for _, value := range unpack(key) {
		texts = append(texts, value.Text)
	}
	return fmt.Sprintf("%.80q", strings.Join(texts, ", "))
}

func readPages(table string, notes map[string][]byte) (rows hashes, whole bool) {
	rows = hashes{}
	for page := range uint32(pages) {
		for data := notes[noteName(table, page)]; len(data) > 0; {
			key, rest, ok := cut(data)
			if !ok || len(rest) < 8 || unpack(string(key)) == nil {
				return nil, false
			}
			rows[string(key)], data = binary.BigEndian.Uint64(rest), rest[8:]
		}
	}
	return rows, true
}

// writePages puts into notes the pages in which a table's rows differ from what they were.
func writePages(notes map[string][]byte, table string, was, now hashes) {
	changed := map[uint32][]string{}
	for key, hash := range now {
		if before, had := was[key]; !had || before != hash {
			changed[pageOf(key)] = nil
		}
	}
	for key := range was {
		if _, has := now[key]; !has {
			changed[pageOf(key)] = nil
		}
	}
	if len(changed) == 0 {
		return
	}
	for key := range now {
		if keys, is := changed[pageOf(key)]; is {
			changed[pageOf(key)] = append(keys, key)
		}
	}
	for page, keys := range changed {
		slices.Sort(keys)
		var data []byte
		for _, key := range keys {
			data = append(binary.AppendUvarint(data, uint64(len(key))), key...)
			data = binary.BigEndian.AppendUint64(data, now[key])
		}
		notes[noteName(table, page)] = data
	}
}
