package value

import (
	"maps"
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
)

// A server stores neither NaN nor an infinity.
var spelledNumber = regexp.MustCompile(`^(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9]|NaN|[+-]Inf)$`)

// codecs returns one for each type of column.
func codecs(t *testing.T, charset uint8, scale int, unsigned bool) (all []Codec) {
	charsets := append(slices.Sorted(maps.Keys(encodings)), "utf8mb4", "latin1", schema.Binary)
	for _, kind := range slices.Sorted(maps.Keys(logged)) {
		codec, err := NewCodec(schema.Column{
			Type: kind, Scale: scale, Unsigned: unsigned, Charset: charsets[int(charset)%len(charsets)], Labels: []string{"red", "white"},
		})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, codec)
	}
	return all
}

// FuzzImages reads a row of one column as each type that its layout fits.
func FuzzImages(f *testing.F) {
	for layout, image := range map[string]string{
		"\x01\x03\x00":         "\xff\xff\xff\x7f",                 // int
		"\x01\xf6\x02\x0c\x03": "\x80\x00\x13\x88\x00\xfa",         // decimal(12,3)
		"\x01\x05\x01\x08":     "\x00\x00\x00\x00\x00\x88\xb3\x40", // double
		"\x01\x12\x01\x03":     "\x99\xb9\x48\x83\x00\x04\xce",     // datetime(3)
		"\x01\x13\x01\x01":     "\x7f\xff\xff\xf6",                 // time(1)
		"\x01\xfe\x02\xf7\x01": "\x02",                             // enum
		"\x01\xfe\x02\xfe\x10": "\x03T\xe4 ",                       // char
		"\x01\x8c\x01\x01":     "\x05\x89\x00\x03\x00\x00",         // compressed text
		"\x01\xf5\x01\x04":     "\x02\x00\x00\x00\x04\x01",         // json
	} {
		f.Add([]byte(layout), []byte(image), uint8(len(image)), false)
	}
	f.Fuzz(func(t *testing.T, layout, image []byte, charset uint8, unsigned bool) {
		fields, err := binlog.TableMap{Layout: layout}.Fields()
		if err != nil || len(fields) != 1 {
			return
		}
		const insertOfOneColumn = "\x01\x00\x00\x00\x00\x00\x00\x00\x01\x01\x00"
		rows, err := binlog.Event{Type: replication.WRITE_ROWS_EVENTv1, Body: append([]byte(insertOfOneColumn), image...)}.Rows()
		if err != nil {
			t.Fatal(err)
		}
		cells, all := make([]binlog.Cell, 1), codecs(t, charset, fields[0].Scale, unsigned)
		_ = rows.Each(fields, nil, cells, func() error {
			for _, codec := range all {
				if cells[0].State != binlog.Whole || !Fits(codec.column, fields[0]) {
					continue
				}
				value, err := codec.FromImage(&fields[0], cells[0].Data)
				if err == nil && (value.Type != TypeOf(codec.column) || !utf8.ValidString(value.Text) ||
					value.Type == capture.Number && !spelledNumber.MatchString(value.Text)) {
					t.Errorf("a %s became %+v", codec.column.Type, value)
				}
			}
			return nil
		})
	})
}

// FuzzTexts reads a query's result and a column's default as each type.
func FuzzTexts(f *testing.F) {
	for _, text := range []string{"0012.500", "-1e3", "3", "2026-03-04 08:12:00.120", "0000-00-00", `{"b": [1.0], "a": null}`, "red", "T\xe4"} {
		f.Add(text, uint8(len(text)), uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, charset, scale uint8) {
		for _, codec := range codecs(t, charset, int(scale%31), false) {
			if value, err := codec.FromQuery([]byte(text)); err == nil && value.Type != TypeOf(codec.column) {
				t.Errorf("a %s became %+v", codec.column.Type, value)
			}
			codec.column.Default = &text
			if value, sure := codec.Default(); sure && value.Type == capture.Number && !spelledNumber.MatchString(value.Text) {
				t.Errorf("the default of a %s became %+v", codec.column.Type, value)
			}
		}
	})
}
