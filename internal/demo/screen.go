package demo

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

// remindEvery is how many events it takes for the suggestions to scroll away.
const remindEvery = 50

// screen is what the visitor sees.
type screen struct {
	events      *render.EventPrinter
	guide       io.Writer
	suggestions string
	shown       int
}

func newScreen(options Options, zone *time.Location, suggestions string) *screen {
	return &screen{events: render.Output{To: options.Events, Zone: zone}.Events(), guide: options.Guide, suggestions: suggestions}
}

// follow prints commits until there are no more. It calls opened after the first
// that has events, which holds the opening balances.
func (s *screen) follow(commits <-chan []ledger.Record, opened func()) error {
	open := false
	for records := range commits {
		for _, record := range records {
			if err := s.print(record); err != nil {
				return err
			}
		}
		if !open && len(records) > 0 {
			open = true
			fmt.Fprintf(s.guide, "The ledger is open. First comes tank 12, from the press to a dip that is 60 L short.\n%s", s.suggestions)
			opened()
		}
	}
	return nil
}

// print leaves out the events that only set the scene.
func (s *screen) print(record ledger.Record) error {
	event, err := ledger.Decode(record.Data())
	if err != nil || event.Kind == ledger.KindOpeningBalance || event.Kind == ledger.KindDescribe {
		return err
	}
	if err := s.events.Print(&event); err != nil {
		return err
	}
	if err := s.events.Flush(); err != nil {
		return err
	}
	if s.shown++; s.shown%remindEvery == 0 {
		fmt.Fprint(s.guide, s.suggestions)
	}
	return nil
}

// suggestions are commands to paste into another terminal, in any folder.
func suggestions(program, configPath, postgresBin, url string) string {
	var text strings.Builder
	text.WriteString("\nTry these in another terminal. Ctrl-C here stops the demo and removes all that it made.\n\n")
	for _, command := range []string{"history T12", "balance", "verify --source"} {
		fmt.Fprintf(&text, "  %s --config %s %s\n", quote(program), quote(configPath), command)
	}
	if psql, err := exec.LookPath(filepath.Join(postgresBin, "psql")); err == nil {
		fmt.Fprintf(&text, "  %s %s -c \"UPDATE tanks SET volume_l = volume_l - 20 WHERE code = 'T12'\"\n", quote(psql), quote(url))
	}
	return text.String() + "\n"
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote makes one word of a POSIX shell.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
