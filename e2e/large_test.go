package e2e

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

// Job n of the huge transaction pumps from the vat sources+n to the vat targets+n.
const (
	hugeJobs = 3000
	sources  = firstVat - 1
	targets  = sources + hugeJobs
)

// The transaction comes from the source in several parts. With its long notes, it
// also goes to the log in several, so its reversals are worked out while a commit is open.
func TestHugeTransactionWithReversals(t *testing.T) {
	const early, voided = 600, 500
	nth := func(id int) job {
		return job{id: id, from: sources + id, to: targets + id, litres: 1 + id%90, voided: id <= voided}
	}
	work := func(first, last int) string {
		return fmt.Sprintf(`
			INSERT INTO jobs (id, task, from_tank, to_tank, litres, note)
			SELECT n, 'PUMP', %[1]d + n, %[2]d + n, 1 + n %% 90, repeat('hose rinsed, ', 300)
			FROM (SELECT id - %[1]d AS n FROM tanks) AS numbers WHERE n BETWEEN %[3]d AND %[4]d;`, sources, targets, first, last) + moveVats(first, last, +1)
	}

	on(t, orMatrix(setup{postgres, kafka}), func(t *testing.T, s *site) {
		s.addVats(2 * hugeJobs)
		s.catchUp()
		s.app("BEGIN;" + work(1, early/2) + "COMMIT")
		s.catchUp()
		// Of the voided jobs, some are in the log already, and some in the same backlog.
		s.app("BEGIN;" + work(early/2+1, early) + "COMMIT")
		s.app(fmt.Sprintf("BEGIN; %s UPDATE jobs SET voided_at = '2026-03-05 09:00:00' WHERE id <= %d; %s COMMIT",
			work(early+1, hugeJobs), voided, moveVats(1, voided, -1)))
		s.catchUp()

		events := s.audit(nil)
		transfers, reversals := ofKind(events, ledger.KindTransfer), ofKind(events, ledger.KindReversal)
		if others := len(ofKind(events, ledger.KindAdjust)); len(transfers) != hugeJobs || len(reversals) != voided || others > 0 {
			t.Fatalf("%d transfers, %d reversals and %d adjusts, want %d, %d and none", len(transfers), len(reversals), others, hugeJobs, voided)
		}
		reversed := map[int64]bool{}
		for _, e := range reversals {
			reversed[*e.Reverses] = true
		}
		for _, e := range transfers {
			id, err := strconv.Atoi(jobKey(e))
			must(t, err)
			if j := nth(id); !maps.Equal(netOf(e), j.postings()) || reversed[e.Seq] != j.voided || !strings.HasPrefix(e.Reason, "hose rinsed") {
				t.Fatalf("job %+v is event %d: %s, reversed: %t", j, e.Seq, netOf(e), reversed[e.Seq])
			}
		}
	})
}

// moveVats moves the wine of a run of jobs, forwards or back.
func moveVats(first, last, sign int) string {
	const update = "UPDATE tanks SET litres = litres + %d * (1 + (id - %d) %% 90) WHERE id - %[2]d BETWEEN %d AND %d;"
	return fmt.Sprintf(update, -sign, sources, first, last) + fmt.Sprintf(update, sign, targets, first, last)
}
