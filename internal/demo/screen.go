package demo

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

// remindEvery is how many events it takes for the suggestions to scroll away.
const remindEvery = 50

// screen is what the visitor sees.
type screen struct {
	events *render.EventPrinter
	guide  io.Writer
	// present says that the past has been booked.
	present bool

	mu          sync.Mutex
	suggestions string
	shown       int
}

func newScreen(options Options, zone *time.Location) *screen {
	return &screen{events: render.Output{To: options.Events, Zone: zone}.Events(), guide: options.Guide}
}

// follow prints commits until there are no more: of the past, only tank 12's. It
// calls opened after the opening balances, and caughtUp at the end of the past.
func (s *screen) follow(commits <-chan []ledger.Record, opened, caughtUp func()) error {
	open := false
	for records := range commits {
		for _, record := range records {
			event, err := ledger.Decode(record.Data())
			if err != nil {
				return err
			}
			told := slices.ContainsFunc(event.Postings, func(p ledger.Posting) bool { return p.Vessel == tank12.Name })
			if open && event.Kind != ledger.KindDescribe && (told || s.present) {
				if err := s.print(&event); err != nil {
					return err
				}
			}
			if told && event.Kind == ledger.KindAdjust && !s.present {
				s.present = true
				caughtUp()
			}
		}
		if !open && len(records) > 0 {
			open = true
			opened()
		}
	}
	return nil
}

func (s *screen) print(event *ledger.Event) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.events.Print(event); err != nil {
		return err
	}
	if err := s.events.Flush(); err != nil {
		return err
	}
	s.shown++
	if s.shown%remindEvery == 0 {
		fmt.Fprint(s.guide, s.suggestions)
	}
	return nil
}

// suggest prints a text now, and again whenever it has scrolled away.
func (s *screen) suggest(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suggestions = text
	fmt.Fprint(s.guide, text)
}

// suggestions are the link, and commands to paste into another terminal, in any folder.
func suggestions(link, program, configPath, postgresBin, url string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\nThis link signs you in. Under Review, an agent has found 40 of tank 12's 60 L.\n\n  %s\n", link)
	text.WriteString("\nOr try these in another terminal. Ctrl-C here stops the demo and removes all that it made.\n\n")
	for _, command := range []string{"history T12", "balance", "verify --source"} {
		fmt.Fprintf(&text, "  %s --config %s %s\n", quote(program), quote(configPath), command)
	}
	if psql, err := exec.LookPath(filepath.Join(postgresBin, "psql")); err == nil && postgresBin != "" {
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
