package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/ledger"
)

// job is a transfer that the tanks app logs.
type job struct {
	id, from, to, litres int
	voided               bool
}

// do returns the statements that log the job and move its wine.
func (j job) do() []string {
	return append(j.move(j.litres), fmt.Sprintf(
		"INSERT INTO jobs (id, task, from_tank, to_tank, litres, done_by) VALUES (%d, 'PUMP', %d, %d, %d, 'mara')", j.id, j.from, j.to, j.litres))
}

// void returns the statements that take it back.
func (j job) void() []string {
	return append(j.move(-j.litres), fmt.Sprintf("UPDATE jobs SET voided_at = '2026-03-05 09:00:00' WHERE id = %d", j.id))
}

func (j job) move(litres int) []string {
	const update = "UPDATE tanks SET litres = COALESCE(litres, 0) + %d, lot_id = COALESCE(lot_id, 1) WHERE id = %d"
	return []string{fmt.Sprintf(update, -litres, j.from), fmt.Sprintf(update, litres, j.to)}
}

// postings is what the job does to two vats.
func (j job) postings() volumes {
	volume := ledger.Volume(j.litres) * ledger.Litre
	return volumes{vatName(j.from): -volume, vatName(j.to): volume}
}

func transaction(statements []string) string {
	return "BEGIN; " + strings.Join(statements, "; ") + "; COMMIT"
}

// Vats are further rows of the tanks table, with ids from firstVat on.
const (
	firstVat  = 1000
	vatLitres = 500_000
)

func vatName(id int) string { return "V" + strconv.Itoa(id) }

func (s *site) addVats(n int) {
	s.t.Helper()
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, '%s', 1, %d)", firstVat+i, vatName(firstVat+i), vatLitres)
	}
	_, err := s.db.DB.ExecContext(s.t.Context(), "INSERT INTO tanks (id, code, lot_id, litres) VALUES "+strings.Join(rows, ", "))
	must(s.t, err)
}

const (
	workers       = 4
	vatsPerWorker = 5
)

// crew is four people who keep pumping wine, each between vats of their own, and
// who remember what they did.
type crew struct {
	site   *site
	before volumes
	// untidy makes them commit some jobs a statement at a time, in any order, and void some.
	untidy atomic.Bool
	done   atomic.Int64
	lastID atomic.Int64

	jobs     [workers][]job
	group    errgroup.Group
	knockOff context.CancelFunc
}

// startCrew adds vats, of which the crew uses the first twenty, and sets it to work.
func (s *site) startCrew(vats int) *crew {
	s.t.Helper()
	s.addVats(max(vats, workers*vatsPerWorker))
	// Every job is stated in the end, so nothing waits this long. No delay can part a job's commits.
	s.configure("pairing: {window: 1h}")
	c := &crew{site: s, before: s.stock()}
	var shift context.Context
	shift, c.knockOff = context.WithCancel(s.t.Context())
	for worker := range workers {
		c.group.Go(func() error { return c.work(shift, worker) })
	}
	s.t.Cleanup(func() {
		if err := c.group.Wait(); err != nil {
			s.t.Error("the app failed:", err)
		}
	})
	c.await(workers)
	return c
}

func (c *crew) work(shift context.Context, worker int) error {
	ctx := context.WithoutCancel(shift) // A job that was begun is finished.
	conn, err := c.site.db.DB.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	random := rand.New(rand.NewPCG(*seed, uint64(worker)))
	var voidable []int // places in the worker's jobs
	for shift.Err() == nil {
		untidy := c.untidy.Load()
		var statements []string
		if untidy && len(voidable) > 0 && random.IntN(5) == 0 {
			at := random.IntN(len(voidable))
			j := &c.jobs[worker][voidable[at]]
			statements, j.voided, voidable = j.void(), true, slices.Delete(voidable, at, at+1)
		} else {
			vats, base := random.Perm(vatsPerWorker), firstVat+worker*vatsPerWorker
			j := job{id: int(c.lastID.Add(1)), from: base + vats[0], to: base + vats[1], litres: 1 + random.IntN(200)}
			if untidy {
				voidable = append(voidable, len(c.jobs[worker]))
			}
			statements, c.jobs[worker] = j.do(), append(c.jobs[worker], j)
		}
		random.Shuffle(len(statements), func(i, j int) { statements[i], statements[j] = statements[j], statements[i] })
		if !untidy || random.IntN(2) == 0 {
			statements = slices.Concat([]string{"BEGIN"}, statements, []string{"COMMIT"})
		}
		for _, statement := range statements {
			if _, err := conn.ExecContext(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
			time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
		}
		c.done.Add(1)
	}
	return nil
}

// await waits until the crew has done n more things.
func (c *crew) await(n int64) {
	c.site.t.Helper()
	goal := c.done.Load() + n
	eventually(c.site.t, "the crew to get on", func() bool { return c.done.Load() >= goal })
}

func (c *crew) stop() {
	c.site.t.Helper()
	c.knockOff()
	must(c.site.t, c.group.Wait())
}
