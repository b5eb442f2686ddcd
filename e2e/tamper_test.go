package e2e

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"os"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	_ "modernc.org/sqlite" // the "sqlite" driver
)

// forgery edits a ledger's stored events. One that it sets to nil is removed.
type forgery func(events [][]byte)

func TestVerifyFindsTampering(t *testing.T) {
	// These count back from the last event. A changed one still decodes, and still balances.
	change := func(back int) forgery {
		return func(events [][]byte) {
			at := len(events) - 1 - back
			events[at] = bytes.Replace(events[at], []byte("mara"), []byte("lara"), 1)
		}
	}
	remove := func(back int) forgery { return func(events [][]byte) { events[len(events)-1-back] = nil } }

	on(t, bothLogs, func(t *testing.T, s *site) {
		s.catchUp()
		for id := 1; id <= 3; id++ {
			s.pump(id, 1, 3, 10*id)
		}
		s.catchUp()

		// Each is a copy in an empty folder, where no projection remembers the truth.
		s.forge(t, func([][]byte) {}).start("verify").exits(0).says("chain")
		for name, edit := range map[string]forgery{
			"a byte of an earlier event": change(1),
			"a byte of the last event":   change(0),
			"an earlier event removed":   remove(1),
			"the last event removed":     remove(0),
			"the first event removed":    func(events [][]byte) { events[0] = nil },
		} {
			t.Run(name, func(t *testing.T) {
				s.forge(t, edit).start("verify").exits(1).says("hash chain is broken", "restore")
			})
		}
	})
}

// forge returns the site with an edited copy of its log.
func (s *site) forge(t *testing.T, edit forgery) *site {
	forged := s.twin(t)
	if s.broker != "" {
		forged.useKafka(s.broker, s.topic+"-"+rand.Text())
		forged.copyTopic(s.topic, forged.topic, edit)
		forged.copyTopic(s.topic+".state", forged.topic+".state", func([][]byte) {})
	} else {
		must(t, os.CopyFS(forged.dataDir(), os.DirFS(s.dataDir())))
		forged.editLedgerFile(edit)
	}
	return forged
}

func (s *site) openLedgerFile() *sql.DB {
	s.t.Helper()
	file, err := sql.Open("sqlite", s.ledgerFile())
	must(s.t, err)
	return file
}

// editLedgerFile gets past the triggers, and puts them back to leave no trace.
func (s *site) editLedgerFile(edit forgery) {
	file := s.openLedgerFile()
	defer file.Close()
	exec := func(query string, args ...any) {
		_, err := file.Exec(query, args...)
		must(s.t, err)
	}
	var count int
	var drop, restore string
	must(s.t, file.QueryRow(`SELECT (SELECT count(*) FROM events), group_concat('DROP TRIGGER ' || name, ';'), group_concat(sql, ';')
		FROM sqlite_schema WHERE type = 'trigger'`).Scan(&count, &drop, &restore))
	events := make([][]byte, count)
	for i := range events {
		must(s.t, file.QueryRow("SELECT data FROM events WHERE seq = ?", i+1).Scan(&events[i]))
	}
	edit(events)
	exec(drop + "; DELETE FROM events")
	for i, data := range events {
		if data != nil {
			exec("INSERT INTO events VALUES (?, ?)", i+1, data)
		}
	}
	exec(restore)
}

func (s *site) copyTopic(from, to string, edit forgery) {
	records := s.readTopic(from)
	values := make([][]byte, len(records))
	for i, r := range records {
		values[i] = r.Value
	}
	edit(values)

	var copies []*kgo.Record
	for i, r := range records {
		if values[i] != nil || r.Value == nil {
			copies = append(copies, &kgo.Record{Key: r.Key, Value: values[i]})
		}
	}
	s.writeTopic(to, copies)
}
