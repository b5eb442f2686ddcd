package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/ledger"
)

const plainQuery = "SELECT vessel_id, SUM(signed_volume_l_20c) AS volume_l FROM cellar_movements WHERE event_ts <= :as_of GROUP BY vessel_id"

// pastDays are the middle of the first, third and last year.
func pastDays() (days []string) {
	for _, year := range []int{0, 2, 4} {
		days = append(days, ledgertest.Start.AddDate(year, 6, 0).Format(time.DateOnly))
	}
	return days
}

// wholeCellar holds balance against the plain query, in each format.
func wholeCellar(ctx context.Context, s *site) (rows []row, err error) {
	days := pastDays()
	for _, format := range []struct{ name, flag string }{{"a table", "--csv=false"}, {"CSV", "--csv"}, {"JSON", "--json"}} {
		progress("the whole cellar as %s", format.name)
		r := row{question: "The whole cellar on a past day, as " + format.name, against: "the plain query", most: 0.1}
		for _, day := range days {
			balance, err := s.best(ctx, "balance", "--as-of", day, format.flag)
			if err != nil {
				return nil, err
			}
			plain, err := s.best(ctx, "sql", plainQuery, "--param", "as_of="+day, format.flag)
			if err != nil {
				return nil, err
			}
			if format.name == "JSON" {
				if err := sameBooks(balance.printed, plain.printed); err != nil {
					return nil, fmt.Errorf("on %s: %w", day, err)
				}
			}
			r.add(balance.wall, plain.wall)
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// manyLots is more than the index names in most vessels, so that a composition has to go back for the pooled ones.
const manyLots = 100

// oneVessel holds each command against itself on a tenth of the data, for up to
// 40 tanks and 40 barrels that are spread over each cellar.
func oneVessel(ctx context.Context, large, tenth *site) (rows []row, err error) {
	commands := []string{"balance", "history", "composition"}
	for _, class := range []struct {
		name  string
		count func(*site) int
	}{
		{"tank", func(s *site) int { return s.shape.Tanks }},
		{"barrel", func(s *site) int { return s.shape.Stacks * s.shape.Barrels }},
	} {
		progress("one %s", class.name)
		these := make([]row, len(commands))
		for i, command := range commands {
			these[i] = row{question: fmt.Sprintf("One %s's %s", class.name, command), against: "a tenth of the data", most: 2}
		}
		var pooled [2][]time.Duration
		sample := min(40, class.count(tenth))
		for n := range sample {
			var answers [2][]answer
			for i, s := range []*site{large, tenth} {
				answers[i], err = s.askAbout(ctx, fmt.Sprint(class.name, "s/", 1+n*class.count(s)/sample), commands)
				if err != nil {
					return nil, err
				}
				if composition := answers[i][len(commands)-1]; bytes.Count(composition.printed, []byte("\n")) > manyLots {
					pooled[i] = append(pooled[i], composition.wall)
				}
			}
			for i := range commands {
				these[i].add(answers[0][i].wall, answers[1][i].wall)
			}
		}
		rows = append(rows, these...)
		if len(pooled[0]) > 0 && len(pooled[1]) > 0 {
			r := row{question: fmt.Sprintf("… for the %d with over %d lots", len(pooled[0]), manyLots), most: 2}
			r.against = fmt.Sprintf("%d such in a tenth of the data", len(pooled[1]))
			r.add(meanOf(pooled[0]), meanOf(pooled[1]))
			rows = append(rows, r)
		}
	}
	return rows, nil
}

func meanOf(times []time.Duration) time.Duration {
	var sum time.Duration
	for _, took := range times {
		sum += took
	}
	return sum / time.Duration(len(times))
}

// askAbout times commands whose lines must each add up to the vessel's litres.
func (s *site) askAbout(ctx context.Context, vessel string, commands []string) (answers []answer, err error) {
	var first ledger.Volume
	for i, command := range commands {
		a, err := s.best(ctx, command, vessel, "--json")
		if err != nil {
			return nil, err
		}
		sum, err := sumOf(a.printed)
		if i == 0 {
			first = sum
		}
		if err != nil {
			return nil, err
		} else if sum != first {
			return nil, fmt.Errorf("%s has %s L by its %s, and %s L by its %s", vessel, first, commands[0], sum, command)
		}
		answers = append(answers, a)
	}
	return answers, nil
}
