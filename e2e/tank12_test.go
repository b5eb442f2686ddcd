package e2e

import (
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

// chapter is one piece of work in the story of tank 12, as the tanks app records it.
type chapter struct {
	tanks []tankRow
	// job is the row that it adds to the log of work, if any. An app without one leaves it out.
	job *job
}

// tankRow is a vessel's row after a chapter.
type tankRow struct {
	code, lot string
	litres    int
	editedBy  string
}

var (
	// tank12Scene turns the cellar of testdata/apps/tanks.txt into the one that the story opens with.
	tank12Scene = chapter{tanks: []tankRow{{"T12", "GRE-25", 4980, ""}, {"B-17", "GRE-25", 185, ""}}}

	tank12Story = []chapter{
		{tanks: []tankRow{{"T1", "GRE-25", 3800, "mara"}, {"T3", "GRE-25", 1200, "mara"}}, job: &job{id: 1, from: 1, to: 3, litres: 1200}},
		{tanks: []tankRow{{"T2", "SYR-25", 2200, "lena"}, {"T4", "SYR-25", 800, "lena"}}},
		{tanks: []tankRow{{"T12", "GRE-25", 4920, "jonas"}}},
	}
)

// The balances at the end, of the vessels and of the outside accounts.
const tank12Balances = "T1 3800, T2 2200, T3 1200, T4 800, T12 4920, B-17 225, B-18 200, B-19 210, opening -13575, variance 20"

// sql is the chapter as one transaction.
func (c chapter) sql() string {
	var statements []string
	for _, row := range c.tanks {
		statements = append(statements, fmt.Sprintf(
			"UPDATE tanks SET lot_id = (SELECT id FROM lots WHERE code = '%s'), litres = %d, edited_by = '%s' WHERE code = '%s'",
			row.lot, row.litres, row.editedBy, row.code))
	}
	if j := c.job; j != nil {
		statements = append(statements, fmt.Sprintf(
			"INSERT INTO jobs (id, task, from_tank, to_tank, litres) VALUES (%d, 'PUMP', %d, %d, %d)", j.id, j.from, j.to, j.litres))
	}
	return "BEGIN; " + strings.Join(statements, "; ") + "; COMMIT"
}

// playTank12 plays the story through any feed, and checks its end. The app has the
// scene already. enter has it record a chapter, and returns when the feed can see that.
// The events of the chapters must have the given origin.
func (s *site) playTank12(origin ledger.Origin, enter func(chapter)) {
	s.t.Helper()
	s.catchUp()
	for _, c := range tank12Story {
		enter(c)
		s.catchUp()
	}
	top := s.ask("propose --kind top --from T12 --to B-17 --litres 40 --rationale 4417 --by assistant")
	s.cellar("approve", top.ID, "--by", "mara")

	events, balances := s.events(), volumes{}
	checkForm(s.t, events)
	for _, e := range events {
		for name, volume := range netOf(e) {
			balances.add(name, volume)
		}
	}
	if diff := cmp.Diff(parseVolumes(s.t, tank12Balances), balances); diff != "" {
		s.t.Errorf("the balances differ (-want +got):\n%s", diff)
	}
	transfers := ofKind(events, ledger.KindTransfer)
	if len(transfers) != 2 || transfers[0].Evidence.Origin != origin || transfers[1].Evidence.Origin != origin {
		s.t.Errorf("want two transfers from a %s, got %+v", origin, transfers)
	}
	s.cellar("verify", "--source")
}
