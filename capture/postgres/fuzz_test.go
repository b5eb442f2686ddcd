package postgres

import (
	"bytes"
	"context"
	"math"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/capture"
)

// FuzzMessages decodes a run of pgoutput's messages, with a bar between them.
func FuzzMessages(f *testing.F) {
	const tanks = "R\x00\x00\x00\x01public\x00tanks\x00d\x00\x02" +
		"\x01id\x00\x00\x00\x00\x17\xff\xff\xff\xff" + "\x00note\x00\x00\x00\x40\x00\xff\xff\xff\xff|"
	f.Add([]byte("Y\x00\x00\x40\x00\x00bpchar\x00|" + tanks + "I\x00\x00\x00\x01N\x00\x02t\x00\x00\x00\x011t\x00\x00\x00\x02a "))
	f.Add([]byte(tanks + "U\x00\x00\x00\x01N\x00\x02t\x00\x00\x00\x011u|D\x00\x00\x00\x01K\x00\x02t\x00\x00\x00\x011n"))
	f.Add([]byte(tanks + "T\x00\x00\x00\x01\x00\x00\x00\x00\x01"))
	ops := map[byte]capture.Op{'I': capture.Insert, 'U': capture.Update, 'D': capture.Delete, 'T': capture.Truncate}
	f.Fuzz(func(t *testing.T, messages []byte) {
		d := newDecoder(
			[]table{{Selection: capture.Selection{Table: "tanks", Columns: []string{"note", "id"}}}},
			fingerprint{Tables: []tableFingerprint{{Key: []string{"id"}, Members: []memberFingerprint{{OID: 1}}}}},
			func(context.Context, *relation) ([]int, error) { return nil, nil })
		for message := range bytes.SplitSeq(messages, []byte("|")) {
			w := &wire{rest: message}
			kind := w.byte()
			if kind == 'R' || kind == 'Y' {
				d.learn(kind, w)
			}
			if ops[kind] == 0 {
				continue
			}
			changes, err := d.decode(t.Context(), ops[kind], subjects(ops[kind], w, nil), w, nil)
			if err != nil || w.bad {
				return
			}
			for _, c := range changes {
				if (c.Op == capture.Insert || c.Op == capture.Update) != (len(c.New) == 2) || c.Op == capture.Delete && len(c.Old) != 2 {
					t.Errorf("got the change %+v", c)
				}
			}
		}
	})
}

func FuzzValues(f *testing.F) {
	for _, text := range []string{"12.500", "-0.0", "1e-05", "NaN", "$1,200.50", "2026-03-04 08:12:00.5+00", "0044-03-15 12:00:00+00 BC", "T\xe4 "} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, b := range builtins {
			b.value(text)
		}
		for _, name := range []string{"text", "bpchar"} {
			if value := spellingNamed(name).value(text); !utf8.ValidString(value.Text) {
				t.Errorf("a %s became %q", name, value.Text)
			}
		}
		// Respelling a number must not change it.
		before, err := strconv.ParseFloat(text, 64)
		if after, _ := strconv.ParseFloat(spellingNamed("float8").value(text).Text, 64); err == nil && after != before && !math.IsNaN(before) {
			t.Errorf("%s became %v", text, after)
		}
	})
}
