package sheet

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFiguresAreReadOrRefused(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "0,750": "0.75", ".5": "0.5", "12.": "12", "4920.000": "4920", "1.234.567": "1234567", "1,23,456.5": "123456.5",
		"−12,5": "-12.5", "(12.5)": "-12.5", "12-": "-12", "+7": "7", "1e3": "1000", "4,92E+03": "4920", "0012": "12",
		"49,2 hl": "49.2hl", "12°C": "12°C", "5 imp. gal": "5imp. gal", "4.9 m3": "4.9m3", "13.5 % vol": "13.5% vol",
		"4.9oo": "", "about 5": "", "1 2": "", "12,34,5": "", "1.2.3": "", "1,234.567,8": "", "5 barrels": "", "10²": "", "1/2": "",
		"NaN": "", "inf": "", "n/a": "", "1e999": "", "--5": "", "4-5": "", "0x10": "", "1_000": "", "-": "", "#DIV/0!": "", "2 x 225": "",
	} {
		table := parse(t, []byte("Tank;Volume\nT1;"+text), options)
		n, unit, err := table.Number(table.Rows[0].Cells[1])
		if n+unit != want || (err == nil) != (want != "") || err != nil && !strings.HasPrefix(err.Error(), "B2 is ") {
			t.Errorf("%q is %q, %v; want %q", text, n+unit, err, want)
		}
	}
}

func TestTheDecimalMarkIsSettledByEvidenceAlone(t *testing.T) {
	for _, c := range []struct {
		rows string
		mark rune
		want string
	}{
		{"A;4,920\nB;950", 0, `A=B2 is "4,920", which could be 4920 or 4.92 B=950`},
		{"A;4,920", '.', "A=4920"},
		{"A;4,920", ',', "A=4.92"},
		{"A;4.920;12,5", 0, "A=4920"},
		{"A;4.920\nB;1.000\nTotal;5.920,0", 0, "A=4920 B=1000"},
		{"1.1;4.920", 0, `1.1=B2 is "4.920", which could be 4.92 or 4920`},
		{"A;4.920;1.5\nB;1,5", 0, `A=B2 is "4.920", which could be 4.92 or 4920, since C2 is "1.5" and B3 is "1,5" B=1.5`},
		{"A;1,5\nB;2,5\nC;3.5", 0, `A=1.5 B=2.5 C=B4 is "3.5", with a decimal point, but B2 is "1,5": write the column in one way`},
		{"A;3.5", ',', `A=B2 is "3.5", which is not a number with a decimal comma`},
	} {
		o := options
		o.Decimal = c.mark
		if got := stock(parse(t, []byte("Tank;Volume;Temp\n"+c.rows), o)); got != c.want {
			t.Errorf("%q is %s", c.rows, got)
		}
	}
}

func TestAFigureIsRightOrAmbiguous(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		style := [][2]string{{".", ""}, {".", ","}, {".", "'"}, {",", ""}, {",", "."}, {",", "\u00a0"}}[random.IntN(6)]
		want := strconv.FormatFloat(float64(random.IntN(1<<random.IntN(30)))/[]float64{1, 10, 1000}[random.IntN(3)], 'f', -1, 64)
		text, fraction, broken := strings.Cut(want, ".")
		for i := len(text) - 3; i > 0; i -= 3 {
			text = text[:i] + style[1] + text[i:]
		}
		if broken {
			text += style[0] + fraction
		}
		table := parse(t, []byte("Tank;Volume\nT1;"+text), options)
		got, _, err := table.Number(table.Rows[0].Cells[1])
		if ambiguous := new(AmbiguousError); errors.As(err, &ambiguous) {
			got = ambiguous.Readings[strings.Index(".,", style[0])]
		}
		if got != want {
			t.Fatalf("%q is %q, %v; want %s", text, got, err, want)
		}
	}
}

func TestDatesAreReadOrRefused(t *testing.T) {
	for column, want := range map[string]string{
		"2026-03-04": "2026-03-04", "2026/3/4 8:05": "2026-03-04 08:05:00", "04.03.26": "2026-03-04", "4 März 2026": "2026-03-04",
		"Mar 4, 2026 12:30 AM": "2026-03-04 00:30:00", "04-Mar-26": "2026-03-04", "46085.5": "2026-03-04 12:00:00",
		"2026-03-04T08:00:00.25+05:30": "2026-03-04T02:30:00.25Z", "2026-03-04 23:00-0100": "2026-03-05T00:00:00Z",
		"04/03/2026\nB;31/03/2026": "2026-03-04", "3/4/2026 1:00 pm\nB;3/31/2026": "2026-03-04 13:00:00",
		"04/03/2026":                         `B2 is "04/03/2026", which could be 2026-03-04 or 2026-04-03`,
		"4/3/2026\nB;31/3/2026\nC;3/31/2026": `B2 is "4/3/2026", which could be 2026-03-04 or 2026-04-03, since the column has dates of both orders`,
		"2026-02-30":                         `B2 is "2026-02-30", which is not a date: write it as 2026-03-31 or 2026-03-31 14:30`,
	} {
		table := parse(t, []byte("Tank;Date\nA;"+column), options)
		got, err := table.Time(table.Rows[0].Cells[1])
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q is %s", column, got)
		}
	}
}
