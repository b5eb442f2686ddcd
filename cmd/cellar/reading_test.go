package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestTankTwelveReadsWell(t *testing.T) {
	tankTwelve(t).golden("tank12", "history T12", "balance", "events", "why 9", "why 13", "verify")
}

func TestCorrectionsReadWell(t *testing.T) {
	laterThatMonth(t).golden("corrections", "history T12", "history B-17", "balance", "events --from 15", "why 10", "why 15", "why 16")
}

func TestFormatsForPrograms(t *testing.T) {
	laterThatMonth(t).golden("formats", "balance --json", "balance --csv", "history B-17 --json", "history T12 --csv", "events --from 13 --csv", "why 10 --json")
}

func TestEventsAsJSONAreTheEventsBooked(t *testing.T) {
	s := laterThatMonth(t)
	var got []ledger.Event
	for line := range strings.Lines(s.want(exitDone, "events --json")) {
		var e ledger.Event
		s.check(json.Unmarshal([]byte(line), &e))
		got = append(got, e)
	}
	if diff := cmp.Diff(s.events, got); diff != "" {
		t.Error(diff)
	}
}

func TestBalanceOnBothClocks(t *testing.T) {
	s := laterThatMonth(t)
	for flags, litres := range map[string]int{
		"":                             5376,
		"--as-of 2026-02-28":           0,
		"--as-of 2026-03-02":           5004, // The sample is on the 3rd in Berlin, and the 2nd in UTC.
		"--as-of 2026-03-02T23:30:00Z": 5002,
		"--known-at 2026-03-19":        4920,
		"--as-of 2026-03-02 --known-at 2026-03-19": 5040,
	} {
		s.want(exitDone, "balance T12 --json "+flags, fmt.Sprintf(`"vessel":"T12","litres_20c":%d.000`, litres))
	}
}

func TestFindingAVessel(t *testing.T) {
	s := tankTwelve(t).book(
		described("old", ledger.Subject{Name: "T12", Removed: true}),
		described("twin", ledger.Subject{Name: "LEES"}),
	)
	s.want(exitDone, "balance T12 --json", `"tanks/T12"`)
	s.want(exitDone, "balance t12 --json", `"tanks/T12"`)
	s.want(exitDone, "balance tanks/old", "T12 (removed)")
	s.want(exitUsage, "history LEES", "tanks/LEES, tanks/twin")
	s.want(exitUsage, "history B-18", "the nearest names are B-17")
	s.want(exitUsage, "history amphora", "the list of vessels has them")
	if table := s.want(exitDone, "balance"); strings.Contains(table, "removed") {
		t.Errorf("an empty vessel that is gone is listed:\n%s", table)
	}
	if got := s.want(exitDone, "__complete history t"); !strings.HasPrefix(got, "T2\nT12\n:") {
		t.Errorf("completion gives %q", got)
	}
	s.want(exitDone, "completion bash", "__start_cellar")
}

func TestAQuestionSaysWhichVesselALooseNameWasTakenFor(t *testing.T) {
	s := tankTwelve(t)
	for _, line := range []string{"history", "composition", "balance --by lot", "events --vessel", "losses --period 2026-03 --vessel", "trace"} {
		if got, want := s.want(exitDone, line+" b17", "this is about B-17."), s.want(exitDone, line+" B-17"); got != want {
			t.Errorf("`%s b17` gives\n%s\nwant\n%s", line, got, want)
		}
	}
	at := s.serve()
	for name, taken := range map[string]bool{"b17": true, "B-17": false} {
		if _, said := at.fetch(http.MethodGet, "/api/v1/events?vessel="+name, ""); strings.Contains(said, `"taken_vessel":"B-17"`) != taken {
			t.Errorf("the events of %s are %.300s", name, said)
		}
	}
	s.book(described("other", ledger.Subject{Name: "B-017"})).want(exitUsage, "history b17", "may mean", "B-17", "B-017")
}

func TestNothingIsBookedToAVesselByALooseName(t *testing.T) {
	s := gallonSite(t)
	const refusal = "the nearest names are B-17"
	for _, line := range []string{
		"propose --kind loss --from b17 --litres 1 --at now --rationale spill",
		"propose --kind blend --from T12=1 --from b17=1 --to LEES --at now --rationale blend",
		"explain 21 --kind transfer --to b17 --reason topped",
	} {
		s.want(exitUsage, line, refusal)
	}
	at := s.serve()
	const draft = `{"kind": "loss", "from": "b17", "litres": 1, "at": "now", "rationale": "spill"}`
	for path, body := range map[string]string{
		"/api/v1/proposals": draft,
		"/mcp":              `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "propose_movement", "arguments": ` + draft + `}}`,
	} {
		if _, said := at.fetch(http.MethodPost, path, body); !strings.Contains(said, refusal) {
			t.Errorf("%s answers %s", path, said)
		}
	}

	s.check(os.WriteFile(s.path("count.csv"), []byte("vessel,litres\nb17,200\n"), 0o600))
	var said strings.Builder
	status := newApp(io.Discard, &said).execute(t.Context(), s.args("count "+s.path("count.csv")+" --at 2026-03-19"))
	if status != exitFailed || !strings.Contains(said.String(), refusal) {
		t.Errorf("a count exits with %d: %s", status, &said)
	}
	// Without a source, an opening file makes the vessels that it names.
	before := s.want(exitDone, "balance B-17")
	s.want(exitDone, "opening "+s.path("count.csv")+" --at 2026-03-01", "the nearest are B-17")
	if after := s.want(exitDone, "balance B-17"); after != before {
		t.Errorf("the opening of b17 leaves\n%s\nwant\n%s", after, before)
	}
}

func TestAnEmptyLedgerSaysHowToStartAndStaysAbsent(t *testing.T) {
	s := newShelf(t)
	for _, line := range []string{"events", "events --json", "balance", "balance T12 --json", "history T12", "why 1", "verify"} {
		if stdout := s.want(exitDone, line, "no events yet", "cellar run"); stdout != "" {
			t.Errorf("`%s` prints %q", line, stdout)
		}
	}
	s.want(exitDone, "__complete history T")
	if _, err := os.Stat(s.path("data")); !os.IsNotExist(err) {
		t.Errorf("the data folder was made: %v", err)
	}
}

func TestWrongUsageOfReadingCommands(t *testing.T) {
	s := tankTwelve(t)
	for line, phrase := range map[string]string{
		"balancs":                    "balance",
		"balance --asof 2026-03-01":  "see `cellar balance --help`",
		"balance --as-of 01/02/2026": "ambiguous",
		"balance --as-of=":           "it is empty",
		"balance --json --csv":       "choose one",
		"balance Tank A":             "put quotes around",
		"history":                    "VESSEL is missing",
		"events T12":                 "takes no argument",
		"events --from 0":            "a whole number above zero",
		"why T12":                    "a whole number above zero",
		"why 15":                     "the ledger ends at 14",
		"events --config none.yaml":  "cellar init",
	} {
		s.want(exitUsage, line, phrase)
	}
	s.want(exitDone, "events --from 99", "ends at event 14")
	s.configure("site: hillside\ntimezon: UTC")
	s.want(exitUsage, "balance", "cellar.yaml:2:", `"timezone"`)
	s.want(exitDone, "version", "cellar dev (go")
}

func TestFollowShowsEachEventAsItIsBooked(t *testing.T) {
	s := tankTwelve(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	out, in := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer in.Close()
		status <- newApp(in, io.Discard).execute(ctx, s.args("events --from 14 --follow"))
	}()
	lines := bufio.NewScanner(out)
	next := func(want string) {
		t.Helper()
		if !lines.Scan() || !strings.Contains(lines.Text(), want) {
			t.Fatalf("got %q, want %q", lines.Text(), want)
		}
	}
	next("SEQ")
	next("adjust")
	for _, name := range []string{"T13", "T14"} {
		s.book(described(name, ledger.Subject{Name: name}))
		next(name)
	}
	stop()
	if <-status != exitDone {
		t.Error("Ctrl-C is a failure")
	}
}

func TestAClosedPipeIsNoError(t *testing.T) {
	s := tankTwelve(t)
	out, in, err := os.Pipe()
	s.check(err)
	defer in.Close()
	out.Close()
	for _, line := range []string{"events --follow", "balance --json", "history T12 --csv", "why 9"} {
		var stderr strings.Builder
		if status := newApp(in, &stderr).execute(t.Context(), s.args(line)); status != exitDone || stderr.Len() > 0 {
			t.Errorf("`%s` exits with %d: %s", line, status, &stderr)
		}
	}
}
