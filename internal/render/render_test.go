package render_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/logline"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

func adjust(text string) *ledger.Event {
	return &ledger.Event{
		Seq: 1, Kind: ledger.KindAdjust, Reason: text, Operator: text,
		Postings: []ledger.Posting{
			{Account: ledger.AccountVessel, VesselID: "v", Vessel: text, Lot: text, Volume: -1_200_000},
			{Account: ledger.AccountVariance, Volume: 1_200_000},
		},
		Evidence: ledger.Evidence{
			Facts: []ledger.Fact{{Name: text, Value: text}},
			Rows:  []ledger.Row{{Table: text, Key: text, Columns: []ledger.Column{{Name: text, After: text}}}},
		},
	}
}

func printed(t *testing.T, format render.Format, show func(render.Output) error) string {
	t.Helper()
	var out strings.Builder
	if err := show(render.Output{To: &out, Format: format, Zone: time.UTC}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func event(e *ledger.Event) func(render.Output) error {
	return func(o render.Output) error {
		p := o.Events()
		return errors.Join(p.Print(e), p.Flush())
	}
}

func TestLitres(t *testing.T) {
	for ml, want := range map[ledger.Volume]string{
		0: "0.000", -1: "-0.001", -999_999: "-999.999", 1_000_000: "1,000.000", math.MinInt64: "-9,223,372,036,854,775.808",
	} {
		if got := units.Litres.Format(ml); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoViewLetsTextSteerATerminal(t *testing.T) {
	const nasty = "a\x1b[2J\u009b\u202e\r\x07\x7f\xffz"
	e, vessels := adjust(nasty), []projection.Vessel{{ID: "v", Name: nasty, Class: nasty}}
	for name, show := range map[string]func(render.Output) error{
		"events": event(e),
		"why":    func(o render.Output) error { return o.Why(projection.Entry{Event: *e}) },
		"history": func(o render.Output) error {
			return o.History(vessels[0], o.Steps(vessels[0], []projection.Entry{{Event: *e}}, vessels), "holds wine")
		},
		"balance": func(o render.Output) error {
			o.Unit = units.Gallons
			return o.Balances([]balances.Book{{Vessel: vessels[0], Holdings: []projection.Holding{{Lot: nasty}}}})
		},
		"balance by": func(o render.Output) error {
			return o.BalancesByAttribute(nasty, []balances.Group{{Name: nasty, Lots: []string{nasty}}})
		},
		"sql": func(o render.Output) error { return o.Rows([]string{nasty}, [][]any{{nasty}, {[]byte(nasty)}}) },
		"review": func(o render.Output) error {
			return o.Review([]render.Task{{Item: proposal.Item{Proposal: proposal.Proposal{Finding: translate.Finding{Vessel: nasty, Key: nasty, Message: nasty}}}}}, 0)
		},
	} {
		for _, format := range []render.Format{render.Table, render.JSON, render.CSV} {
			if got := printed(t, format, show); strings.ContainsAny(got, "\x1b\u009b\u202e\r\x07\x7f") || !strings.Contains(got, "[2J") {
				t.Errorf("%s in format %d: %q", name, format, got)
			}
		}
	}
}

func TestATableRowIsOneLine(t *testing.T) {
	got := printed(t, render.Table, event(adjust("one\ntwo "+strings.Repeat("long ", 800))))
	if strings.Count(got, "\n") != 2 || !strings.Contains(got, "one two") || !strings.HasSuffix(got, "…\n") {
		t.Errorf("got %q", got)
	}
}

func TestJSONKeepsTextAsItIs(t *testing.T) {
	const text = "<Fût> & \u009b\u202e\n"
	line := printed(t, render.JSON, event(adjust(text)))
	var e ledger.Event
	if err := json.Unmarshal([]byte(line), &e); err != nil || e.Reason != text || !strings.Contains(line, "<Fût> &") {
		t.Errorf("got %s, %v", line, err)
	}
}

func TestCSVKeepsFormulasAsTextAndNumbersAsNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-60": "'-60", "@SUM(A1)": "'@SUM(A1)", "\t=1": "' =1", "a=\"b\",\r\nc": "a=\"b\",\nc",
	} {
		records, err := csv.NewReader(strings.NewReader(printed(t, render.CSV, event(adjust(text))))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		if reason, litres := records[1][8], records[1][13]; reason != want || litres != "-1200.000" {
			t.Errorf("%q gives %q and %s", text, reason, litres)
		}
	}
}

func TestALogRecordIsOneLine(t *testing.T) {
	var out strings.Builder
	log := slog.New(logline.New(&out)).With("site", "hillside").WithGroup("broker")
	log.Debug("hidden")
	log.Warn("gone\naway", "cause", errors.New("no route"), "wait", 2*time.Second+time.Microsecond)
	if _, got, _ := strings.Cut(out.String(), " "); got != "warning: gone away  site=hillside broker.cause=\"no route\" broker.wait=2s\n" {
		t.Errorf("got %q", got)
	}
}
