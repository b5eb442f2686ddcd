package main

import (
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/ledger"
)

const inGallons = "site: hillside\ntimezone: Europe/Berlin\ndata_dir: data\ndisplay_unit: gal\n"

// gallonSite has, after the month's story, an unexplained adjust in event 21 and a proposal.
func gallonSite(t *testing.T) *shelf {
	s := laterThatMonth(t)
	s.configure(inGallons)
	gap := work(ledger.KindAdjust, marchAt(18, 8, 0), "mara", ledger.ReasonUnknown, inVessel("LEES", "GRE-25", -8), inAccount(ledger.AccountVariance, 8))
	gap.Basis = ledger.Unexplained
	s.book(gap).want(exitDone, "propose --kind loss --from T12 --litres 10gal --at now --rationale spill --by jonas", "loss of 10.00 gal")
	return s
}

// litresShown also knows the story's larger volumes by their figures, since a cell has no unit.
var litresShown = regexp.MustCompile(`.{0,40}(\bL\b|(?i:\blitres?\b)|\d\.000\b|5,376|4,920|8,155).{0,40}`)

func TestNoCommandShowsLitresToAGallonSite(t *testing.T) {
	s := gallonSite(t)
	for line, want := range map[string]string{
		"balance": "1,420.19", "balance --by lot": "GALLONS", "history T12": "holds 1,420.19 gal", "composition T12": "130.69",
		"trace syr-25": "in gallons", "losses --period 2026-03": "1,320.86", "losses --by lot": "in gallons",
		"habits": "2.11 gal short", "habits --by vessel": "GALLONS", "vessels": "capacity_gallons", "lots": "gallons_20c", "events": "1,452.95 gal",
		"why 15": "132.09 gal", "review": "LEES was 2.11 gal short", "report ttb --period 2026-03 --entries": "1,320.86",
		"explain 21 --reason spilt --litres 1gal --dry-run": "1.11 gal stay unexplained", "reverse 18 --reason wrong --dry-run": "to 1,420.98 gal",
		"report register --period 2026-03": "1,320.86",
	} {
		if shown := litresShown.FindAllString(s.want(exitDone, line, want), -1); shown != nil {
			t.Errorf("`%s` shows litres: %q", line, shown)
		}
	}
	s.want(exitFailed, "propose --kind loss --from LEES --litres 20gal --at now --rationale spill", "LEES held 13.21 gal at the time, which is less than 20 gal")
	s.want(exitFailed, "propose --kind receive --to T12 --to LEES --at now --rationale press", "give the volume")
	s.want(exitDone, "balance T12 --unit L", "5,376.000")
}

func TestProgramsKeepTheirLitresAndGainTheUnit(t *testing.T) {
	s := gallonSite(t)
	s.want(exitDone, "balance T12 --csv", "vessel_id,vessel,litres_20c,class,lots,gallons_20c\n", ",5376.000,", ",1420.1890\n")
	s.want(exitDone, "history T12 --csv", "book_litres_20c,gallons_20c,balance_gallons_20c,reading_gallons_20c,book_gallons_20c\n")
	s.want(exitDone, "losses --period 2026-03 --json", `"litres_20c":5000.000,"gallons_20c":1320.8603`)
	s.want(exitDone, "report register --period 2026-03 --csv", "in_litres_20c", "in_gallons_20c")
	s.want(exitDone, "sql SELECT(5)litres --json", `{"litres":5}`)

	at := s.serve()
	_, proposed := at.fetch(http.MethodPost, "/api/v1/proposals", `{"kind": "sample", "from": "T12", "litres": "2 gal", "at": "now", "rationale": "lab"}`)
	_, called := at.fetch(http.MethodPost, "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "propose_movement",
		"arguments": {"kind": "loss", "from": "T12", "litres": "2 gal", "at": "now", "rationale": "spill"}}}`)
	for _, said := range []string{proposed, called} {
		if !strings.Contains(said, `"litres_20c":7.571,"gallons_20c":2.0000`) || !strings.Contains(said, "of 2.00 gal") {
			t.Errorf("2 gal are proposed as %s", said)
		}
	}
	needed := map[string]any{"vessel": "T12", "period": "2026-03", "seq": 15, "lot": "syr-25"}
	for _, q := range query.All {
		if q.OwnUnits || q.Command == "rules" || q.Route == "/proposals/{id}" {
			continue
		}
		arguments := map[string]any{}
		for _, p := range q.Served() {
			if p.Required || q.Command == "trace" && p.Name == "lot" {
				arguments[p.Name] = needed[p.Name]
			}
		}
		said, _ := at.askEverywhere(q, arguments)
		for surface, text := range said {
			if n := strings.Count(text, `litres_20c`); n == 0 || n != strings.Count(text, `gallons_20c`) {
				t.Errorf("%s by %s lacks gallons beside its litres: %s", q.Route, surface, text)
			}
		}
	}
}

func TestAllOfItEmptiesAVesselExactly(t *testing.T) {
	for flags, want := range map[string]string{
		"--kind dispatch --from LEES --litres all":                           "50.000",
		"--kind transfer --from LEES --to T12 --litres all --loss 1gal":      "46.215",
		"--kind blend --from LEES=all --from B-17=10gal --to T12":            "87.854",
		"--kind blend --from LEES --from B-17=4 --to T12 --litres all":       "54.000",
		"--kind dispatch --from LEES --litres all --at 2026-03-19T08:00:00Z": "50.000",
	} {
		s := gallonSite(t)
		var proposed struct {
			ID    string
			Draft struct {
				Volume json.Number `json:"litres_20c"`
			}
		}
		s.check(json.Unmarshal([]byte(s.want(exitDone, "propose --rationale sold --by jonas --json "+flags)), &proposed))
		if proposed.Draft.Volume.String() != want {
			t.Errorf("%s moves %s L, want %s", flags, proposed.Draft.Volume, want)
		}
		s.want(exitDone, "approve --by mara "+proposed.ID)
		s.want(exitDone, "balance LEES --json", `"litres_20c":0.000`)
		s.want(exitFailed, "propose --kind loss --from LEES --litres all --rationale again", "no wine to take")
	}
	s := gallonSite(t)
	s.want(exitDone, "explain 21 --kind dispatch --litres all --reason sold --dry-run --json", `"litres_20c":8.000`)
	s.want(exitUsage, "propose --kind receive --to T12 --litres all --rationale press", "needs the vessel that it empties")
	s.want(exitUsage, "propose --kind transfer --from T12 --to LEES=all --rationale press", "what a vessel held")
}

func TestNoPageShowsLitresToAGallonSite(t *testing.T) {
	at := gallonSite(t).serve()
	markup := regexp.MustCompile(`<[^>]*>`)
	for path, want := range map[string]string{
		"/": "2,152 gal", "/stock": "1,420.19", "/vessel?id=T12": "1,420.19 gal", "/event/15": "132.09 gal", "/event/21": "Gallons, if only a part",
		"/review": "Loss of 10.00 gal", "/unexplained": "2.11", "/losses?period=2026-03": "1,320.86", "/trace?q=syr-25": "130.69", "/habits": "Gallons",
		"/habits/entries?by=operator&id=mara": "2.11", "/reports": "Gallons", "/event/21/explain?reason=spilt&litres=1": "1.11 gal stay unexplained",
		"/event/21/explain?reason=spilt&litres=2.11": "adjust 21 is replaced\n",
	} {
		status, page := at.fetch(http.MethodGet, path, "")
		text := markup.ReplaceAllString(strings.ReplaceAll(page, "</li>", "\n"), "")
		if status != http.StatusOK || !strings.Contains(text, want) {
			t.Errorf("%s answers %d, without %q: %s", path, status, want, strings.Join(strings.Fields(text), " "))
		}
		if shown := litresShown.FindAllString(text, -1); shown != nil {
			t.Errorf("%s shows litres: %q", path, shown)
		}
	}
}

func TestACountWithoutAUnitIsNotGuessedAtAGallonSite(t *testing.T) {
	s := gallonSite(t)
	s.check(os.WriteFile(s.path("count.csv"), []byte("Tank,Volume\nT12,1400\n"), 0o600))
	line := "count " + s.path("count.csv") + " --at 2026-03-19 --dry-run"
	s.want(exitFailed, line, "give --unit gal or --unit L")
	s.want(exitDone, line+" --unit gal", "COUNTED, GALLONS", "1,400.00", "1,420.19")
}

func TestACloseSaysWhatIsOpenInTheUnitAndStoresLitres(t *testing.T) {
	s := gallonSite(t)
	gap := work(ledger.KindAdjust, marchAt(19, 8, 0), "", ledger.ReasonUnknown, inVessel("T12", "GRE-25", 1200), inAccount(ledger.AccountVariance, -1200))
	gap.Basis = ledger.Unexplained
	s.book(gap).want(exitDone, "close 2026-03 --by mara", "2.11 gal short and 317.01 gal over")
	s.want(exitDone, "close 2026-03 --by mara --json", "8.000 L short and 1,200.000 L over")
}
