package postgres

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/slab"
)

func TestSitesNeverShareANameOrASlot(t *testing.T) {
	long := strings.Repeat("a", maxSite)
	sites := []string{"", "a", "A", "a-b", "a_b", "a__b", "a b", "a_0123abcd", "Château", "Chateau", long, long + "a", long + "b"}
	sites = append(sites, strings.TrimPrefix(namesFor("a-b", "").publication, "cellar_"))
	valid := regexp.MustCompile(`^[a-z0-9_]{1,63}$`)
	for _, site := range sites {
		slot := namesFor(site, "0123abcd").slot
		if !valid.MatchString(slot) {
			t.Errorf("site %q has the slot %q", site, slot)
		}
		for _, other := range sites {
			if got := namesFor(other, "").ofSite(slot); got != (other == site) {
				t.Errorf("site %q owns the slot of %q = %t", other, site, got)
			}
		}
	}
}

func TestRecordEnd(t *testing.T) {
	const page, segment = 8192, 16 << 20
	for insert, want := range map[lsn]lsn{
		segment + 40:        segment,
		segment + 48:        segment + 48,
		segment + page + 24: segment + page,
		segment + page + 40: segment + page + 40,
	} {
		if got := (settings{PageSize: page, SegmentSize: segment}).recordEnd(insert); got != want {
			t.Errorf("recordEnd(%s) = %s, want %s", insert, got, want)
		}
	}
}

func FuzzRows(f *testing.F) {
	const described = "\x00\x00\x00\x01public\x00tanks\x00d\x00\x02" +
		"\x01id\x00\x00\x00\x00\x17\xff\xff\xff\xff" + "\x00note\x00\x00\x00\x00\x19\xff\xff\xff\xff"
	f.Add([]byte(described), []byte("K\x00\x02t\x00\x00\x00\x011nN\x00\x02t\x00\x00\x00\x012u"))
	f.Add([]byte(described), []byte("N\x00\x02t\x00\x00\x00\x011t\x00\x00\x00\x01\xfc"))
	f.Add([]byte(described), []byte("N\x00\x02t\xff\xff\xff\xff"))
	f.Add([]byte(described[:20]), []byte{})
	f.Fuzz(func(t *testing.T, description, change []byte) {
		r := (&wire{rest: description}).relation(nil)
		target, err := r.target(0, table{Selection: capture.Selection{Columns: []string{"note", "id"}}}, []string{"id"})
		w := wire{rest: change}
		rows := w.images(r, capture.Update, images{})
		if err != nil || w.bad {
			return
		}
		row := r.row(target, rows.new, new(slab.Slab))
		if len(row) != 2 || row[0].Type == capture.Text && !utf8.ValidString(row[0].Text) {
			t.Errorf("got the row %v", row)
		}
	})
}
