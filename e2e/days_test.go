package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
)

// window is the pairing window, where a test sets no other.
const window = time.Second

func TestDays(t *testing.T) {
	t.Parallel()
	days := readDays(t)
	for _, setup := range orMatrix(setup{postgres, embedded}, setup{postgres, kafka}, setup{mariadb, embedded}, setup{mysql, embedded}) {
		t.Run(setup.String(), func(t *testing.T) {
			t.Parallel()
			// The days that must be alone take turns on one server, which lasts as long as they do.
			private := sync.OnceValue(func() *servers.Server { return servertest.Prepare(t, setup.engine) })
			started := false
			for _, d := range days {
				// MySQL plays only what MariaDB cannot stand in for.
				usual := d.file == "core" || setup.log == embedded && (setup.engine != mysql || d.file == "mysql" || d.file == "upgrades")
				if !d.suits(setup.engine) || !usual && !servers.FullMatrix() {
					continue
				}
				if !d.alone {
					t.Run(d.String(), func(t *testing.T) {
						t.Parallel()
						d.play(setup.newSite(t, d.app))
					})
					continue
				}
				server := private()
				t.Run(d.String(), func(t *testing.T) {
					if !started {
						must(t, server.Start(t.Context()))
						started = true
					}
					d.play(setup.newSiteOn(t, databaseOn(t, server), d.app))
				})
			}
		})
	}
}

func (d *day) play(s *site) {
	for _, b := range d.scene {
		s.perform(b)
	}
	if !d.refused && !d.unopened {
		s.catchUp()
	}
	for _, b := range d.steps {
		s.perform(b)
	}
	if !d.refused {
		s.catchUp()
		s.judge(d.outcome)
	}
}

func (s *site) perform(b block) {
	s.t.Log(b.place, b.word, b.rest)
	switch b.word {
	case "config":
		s.configure(b.body)
	case "given", "app":
		s.app(b.body)
	case "file":
		s.save(b.rest, b.body)
	case "later":
		time.Sleep(window + 1200*time.Millisecond) // MariaDB's commit times are whole seconds.
	case "purge":
		s.purgeBinlogs()
	case "approve":
		s.approveEverything()
	case "cellar":
		status, texts := 0, []string{}
		for _, line := range split(b.body, "\n") {
			if text, found := strings.CutPrefix(line, "says "); found {
				texts = append(texts, text)
				continue
			}
			var err error
			status, err = strconv.Atoi(strings.TrimPrefix(line, "exit "))
			must(s.t, err)
		}
		s.start(strings.Fields(b.rest)...).exits(status).says(texts...)
	}
}

func (s *site) judge(outcome []block) {
	var exceptions volumes
	for _, b := range outcome {
		if b.word == "book" {
			exceptions = parseVolumes(s.t, b.body)
		}
	}
	events := s.audit(exceptions)
	for _, b := range outcome {
		switch b.word {
		case "ledger":
			expectLedger(s.t, events, b.body)
		case "net":
			expectNet(s.t, events, b.body)
		case "never":
			expectNoneStands(s.t, events, strings.Fields(b.rest))
		case "composition":
			if got, want := s.composition(b.rest), parseVolumes(s.t, b.body); !maps.Equal(got, want) {
				s.t.Errorf("%s: %s is made of {%s}, want {%s}", b.place, b.rest, got, want)
			}
		case "observes":
			if got := len(ofKind(events, ledger.KindObserve)); strconv.Itoa(got) != b.rest {
				s.t.Errorf("%s: %d observe events, want %s", b.place, got, b.rest)
			}
		case "balance":
			if got, want := s.balance(strings.Fields(b.rest)...), parseVolumes(s.t, b.body); !maps.Equal(got, want) {
				s.t.Errorf("%s: the balance is {%s}, want {%s}", b.place, got, want)
			}
		}
	}
}

// approveEverything trusts the bridge as a busy cellar master would, and approves whatever it
// offers to book. It reads the queue anew each time, because one approval can change the rest.
func (s *site) approveEverything() {
	type offer struct {
		ID      string            `json:"id"`
		Effects []json.RawMessage `json:"effects"`
		Problem string            `json:"problem"`
	}
	for range 20 {
		offers := decodeLines[offer](s.t, s.cellar("review", "--json"))
		first := slices.IndexFunc(offers, func(o offer) bool { return len(o.Effects) > 0 && o.Problem == "" })
		if first < 0 {
			return
		}
		s.cellar("approve", offers[first].ID, "--by", "mara")
	}
	s.t.Fatalf("the review queue never empties:\n%s", s.cellar("review"))
}

// purgeBinlogs leaves only a new, empty binlog. The server keeps an old one for as
// long as crash recovery or a departing reader needs it, hence the retry.
func (s *site) purgeBinlogs() {
	s.app("FLUSH BINARY LOGS")
	eventually(s.t, "the binlogs to be purged", func() bool {
		// MySQL 8.4 refuses outright while a file is in use.
		_ = s.db.Exec(s.t.Context(), "PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY")
		rows, err := s.db.DB.QueryContext(s.t.Context(), "SHOW BINARY LOGS")
		must(s.t, err)
		defer rows.Close()
		files := 0
		for rows.Next() {
			files++
		}
		must(s.t, rows.Err())
		return files == 1
	})
}
