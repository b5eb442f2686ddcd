package render

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Status is how a site's bridge is doing. What is nil is not known, or has not happened.
type Status struct {
	Site string `json:"site"`
	Log  string `json:"log"`
	// Seq is 0 while the ledger is empty.
	Seq      int64        `json:"head_seq"`
	Hash     *ledger.Hash `json:"head_hash"`
	Recorded *time.Time   `json:"head_recorded_ts"`
	// Writer is who holds the claim. It may have died, unless it is Alive.
	Writer  string     `json:"writer"`
	Alive   bool       `json:"writer_alive"`
	Renewed *time.Time `json:"writer_seen_ts"`
	// Foreign has the offsets of other programs' records among the last events.
	Foreign []int64 `json:"foreign_offsets"`

	Source string `json:"source"`
	Server string `json:"server"`
	// Problems say why the ledger cannot be read, or the source cannot be asked or followed.
	Problems []string `json:"problems"`
	Position string   `json:"position"`
	// LagBytes counts all of the server's log after the position. LagSeconds is the age
	// of the oldest change of a mapped table in it, and 0 if there is none.
	LagBytes      *int64   `json:"lag_bytes"`
	LagSeconds    *float64 `json:"lag_seconds"`
	RetainedBytes *int64   `json:"retained_bytes"`
	// NoLog says that the source is polled or a file, so that LagBytes is the size of the changes.
	NoLog bool `json:"-"`

	Compared *time.Time                    `json:"compared_ts"`
	Findings map[translate.FindingKind]int `json:"findings"`
	Waiting  *Waiting                      `json:"waiting"`
}

// Waiting counts what needs a person.
type Waiting struct {
	// Proposals are all that an approval would book, whoever drafted them.
	Proposals int `json:"proposals"`
	// Unexplained are the adjusts without a reason, and Volume their shortages and surpluses together.
	Unexplained int           `json:"unexplained_adjusts"`
	Volume      ledger.Volume `json:"unexplained_litres_20c"`
	Shortage    ledger.Volume `json:"unexplained_shortage_litres_20c"`
	Surplus     ledger.Volume `json:"unexplained_surplus_litres_20c"`
}

// Status prints a fact a line, or one JSON object.
func (o Output) Status(s Status) error {
	if o.Format == JSON {
		return writeJSON(o.To, s, o.Unit)
	}
	out := bufio.NewWriter(o.To)
	line := func(label, text string) { fmt.Fprintf(out, "%-12s  %s\n", label, show.Text(text)) }
	line("site", s.Site)
	line("ledger", s.Log)
	if s.Hash == nil {
		line("head", "no events yet")
	} else {
		line("head", fmt.Sprintf("event %d, recorded %s, hash %.16s", s.Seq, o.second(*s.Recorded), s.Hash))
	}
	switch {
	case s.Alive:
		line("writer", s.Writer)
	case s.Writer != "":
		line("writer", fmt.Sprintf("none: %s was last seen %s", s.Writer, o.second(*s.Renewed)))
	default:
		line("writer", "none: `cellar run` starts the bridge")
	}
	if len(s.Foreign) > 0 {
		line("foreign", Foreign(s.Foreign))
	}
	line("source", joined(", ", s.Source, s.Server))
	for _, problem := range s.Problems {
		line("problem", problem)
	}
	if s.Waiting != nil {
		line("waiting", s.Waiting.words(o.Unit))
	} else if s.Seq > 0 {
		line("waiting", "not counted; `cellar review` lists what waits")
	}
	if s.Position == "" {
		line("position", "none: the first `cellar run` takes a snapshot")
		return out.Flush()
	}
	line("position", s.Position)
	line("lag", s.lag())
	if !s.NoLog {
		line("retained log", byteSize(s.RetainedBytes))
	}
	if s.Compared == nil {
		line("compared", "a comparison with the source is due")
	} else {
		line("compared", o.second(*s.Compared))
	}
	line("findings", s.findings())
	return out.Flush()
}

// Foreign tells of the records at some offsets, of which there must be one at least.
func Foreign(offsets []int64) string {
	return fmt.Sprintf("passed over %s of another program, the last at offset %d: find what else writes to the topic, and stop it",
		show.Count(len(offsets), "record"), offsets[len(offsets)-1])
}

func (s Status) lag() string {
	of := "log"
	if s.NoLog {
		of = "changed rows"
	}
	switch {
	case s.LagBytes == nil:
		return "unknown"
	case s.LagSeconds == nil:
		return byteSize(s.LagBytes) + " of " + of + ", of unknown age"
	case *s.LagSeconds > 0:
		age := time.Duration(*s.LagSeconds * float64(time.Second)).Round(100 * time.Millisecond)
		return fmt.Sprintf("%s, in %s of %s", age, byteSize(s.LagBytes), of)
	}
	return "none"
}

func (s Status) findings() string {
	if len(s.Findings) == 0 {
		return "none open"
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(s.Findings)) {
		counts = append(counts, fmt.Sprintf("%d %s", s.Findings[kind], show.Spoken(kind)))
	}
	return strings.Join(counts, ", ") + "; `cellar review` lists them"
}

func (w *Waiting) words(unit units.Display) string {
	if w.Proposals+w.Unexplained == 0 {
		return "no proposal, and no unexplained adjust"
	}
	return fmt.Sprintf("%s, and %s, %s short and %s over; `cellar review` lists them",
		show.Count(w.Proposals, "proposal"), show.Count(w.Unexplained, "unexplained adjust"), unit.Amount(w.Shortage), unit.Amount(w.Surplus))
}

func byteSize(bytes *int64) string {
	switch {
	case bytes == nil:
		return "unknown"
	case *bytes < 1<<10:
		return show.Count(*bytes, "byte")
	case *bytes < 1<<20:
		return fmt.Sprintf("%d kB", *bytes>>10)
	}
	return show.Grouped(fmt.Sprint(*bytes>>20)) + " MB"
}
