package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/capture"
)

// replica is the rows that changes add up to, by table and key.
type replica map[string]string

// apply fails on a change that does not fit, so a doubled or a lost one shows.
func (r replica) apply(changes ...capture.Change) error {
	for _, change := range changes {
		row := change.New
		if change.Op == capture.Delete {
			row = change.Old
		}
		key := fmt.Sprintf("%d/%s", change.Table, row[0].Text)
		if _, exists := r[key]; exists == (change.Op == capture.Insert) {
			return fmt.Errorf("%+v does not fit: the row exists = %t", change, exists)
		}
		r[key] = row[1].Text
		if change.Op == capture.Delete {
			delete(r, key)
		}
	}
	return nil
}

func (r replica) add(row capture.Change) error { return r.apply(row) }

// balanced fails unless each of a crew's writers has logged just what it has moved.
func (r replica) balanced() error {
	logged := map[int]int{}
	for key, litres := range r {
		if id, isWork := strings.CutPrefix(key, "1/"); isWork {
			logged[number(id)/1_000_000] += number(litres)
		}
	}
	for writer, litres := range logged {
		if moved := number(r[fmt.Sprintf("0/%d", 10*writer+1)]); moved != litres {
			return fmt.Errorf("writer %d moved %d litres and logged %d", writer, moved, litres)
		}
	}
	return nil
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // Anything else will not balance.
	return n
}

// appsRows reads the tables as the app does.
func (c *Cellar) appsRows() replica {
	c.Helper()
	rows, err := c.DB.DB.QueryContext(c.Ctx, "SELECT 0, id, litres FROM tanks UNION ALL SELECT 1, id, litres FROM work")
	c.Must(err)
	defer rows.Close()
	found := replica{}
	for rows.Next() {
		var table, id, litres string
		c.Must(rows.Scan(&table, &id, &litres))
		found[table+"/"+id] = litres
	}
	c.Must(rows.Err())
	return found
}

// crew is four writers. Each moves wine between two tanks of its own, and logs that in work.
type crew struct {
	cellar  *Cellar
	commits atomic.Int64
	stop    func()
}

func (c *Cellar) startCrew() *crew {
	c.Helper()
	var stopped atomic.Bool
	writers, ctx := errgroup.WithContext(c.Ctx)
	cr := &crew{cellar: c, stop: sync.OnceFunc(func() {
		stopped.Store(true)
		if err := writers.Wait(); err != nil {
			c.Error(err)
		}
	})}
	for writer := 1; writer <= 4; writer++ {
		tank := 10 * writer
		c.Exec(fmt.Sprintf("INSERT INTO tanks VALUES (%d, 0, NULL), (%d, 0, NULL)", tank, tank+1))
		writers.Go(func() error {
			for n := 0; !stopped.Load(); n++ {
				if err := c.move(ctx, tank, writer*1_000_000+n); err != nil {
					return err
				}
				cr.commits.Add(1)
			}
			return nil
		})
	}
	c.Cleanup(cr.stop)
	return cr
}

func (c *Cellar) move(ctx context.Context, tank, id int) error {
	tx, err := c.DB.DB.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	litres := 1 + rand.IntN(100)
	for _, statement := range []string{
		fmt.Sprintf("UPDATE tanks SET litres = litres - %d WHERE id = %d", litres, tank),
		fmt.Sprintf("INSERT INTO work VALUES (%d, %d)", id, litres),
		fmt.Sprintf("UPDATE tanks SET litres = litres + %d WHERE id = %d", litres, tank+1),
	} {
		if _, err := tx.Exec(statement); err != nil {
			return err
		}
		time.Sleep(rand.N(time.Millisecond))
	}
	return tx.Commit()
}

// await waits for some more commits.
func (cr *crew) await() {
	cr.cellar.Helper()
	for target := cr.commits.Load() + 40; cr.commits.Load() < target; time.Sleep(5 * time.Millisecond) {
		cr.cellar.Must(cr.cellar.Ctx.Err())
	}
}

// insertWork returns one statement that inserts the rows 1 to n.
func insertWork(n int) string {
	digits := "SELECT 0 AS d"
	for d := 1; d <= 9; d++ {
		digits += fmt.Sprintf(" UNION ALL SELECT %d", d)
	}
	id, places := "1", []string{}
	for place := 1; place < n; place *= 10 {
		id += fmt.Sprintf(" + %d * p%[1]d.d", place)
		places = append(places, fmt.Sprintf("(%s) p%d", digits, place))
	}
	return fmt.Sprintf("INSERT INTO work SELECT %s, 1 FROM %s WHERE %[1]s <= %[3]d", id, strings.Join(places, ", "), n)
}
