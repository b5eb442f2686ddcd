package proposal

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Purpose says what a count is for.
type Purpose string

// An Opening count takes the place of the opening balances, and a StockTake is held against the book.
const (
	Opening   Purpose = "opening"
	StockTake Purpose = "stock-take"
)

// Count is what people found in the vessels at one moment.
type Count struct {
	Purpose Purpose   `json:"purpose"`
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	File    string    `json:"file"`
	SHA256  string    `json:"sha256"`
	// An opening file replaces the one before. Add keeps the vessels that it leaves
	// out, and Replace says that it is meant even if the two have no vessel in common.
	Add     bool      `json:"add,omitempty"`
	Replace bool      `json:"replace,omitempty"`
	Vessels []Counted `json:"vessels"`
	// Lots are the facts that the file gives, by name.
	Lots []ledger.Subject `json:"lots,omitempty"`
}

// Counted is one vessel of a count.
type Counted struct {
	Name     string         `json:"name"`
	Class    string         `json:"class,omitempty"`
	Capacity *ledger.Volume `json:"capacity,omitempty"`
	Celsius  *float64       `json:"celsius,omitempty"`
	Operator string         `json:"operator,omitempty"`
	Note     string         `json:"note,omitempty"`
	Parts    []Part         `json:"parts"`
}

// Part is one row of a count: a lot in a vessel, or all that it holds.
type Part struct {
	Line     int           `json:"line"`
	Lot      string        `json:"lot,omitempty"`
	Measured ledger.Volume `json:"litres"`
	// Figure and Unit are as the file has them.
	Figure string `json:"figure"`
	Unit   string `json:"unit"`
}

// CountPlan is what booking a count would do now.
type CountPlan struct {
	// Events is how many it would book. There are none if there are Problems.
	Events   int
	Lines    []CountLine
	Problems []Problem
	// NewLots are the names that no lot of the app's has.
	NewLots []string
	// Uncounted are the vessels that have wine by the app's opening balance alone.
	Uncounted []string
	// SameDay is how many movements of the count's vessels came less than a day before it.
	SameDay int
	// Books are what the counted vessels hold now, by id, as the plan takes it.
	Books map[string]ledger.Volume
}

// Problem is why a row of a file cannot be booked.
type Problem struct {
	Line    int
	Message string
}

// CountLine is what a count does to one vessel.
type CountLine struct {
	VesselID string  `json:"vessel_id"`
	Vessel   string  `json:"vessel"`
	Verdict  Verdict `json:"outcome"`
	// Measured is as counted, at the wine's own temperature.
	Measured ledger.Volume `json:"measured_litres"`
	Celsius  *float64      `json:"temperature_c,omitempty"`
	Volume   ledger.Volume `json:"litres_20c"`
	// Book is what the ledger had for the moment of the count, and After what it has today with it.
	Book  ledger.Volume `json:"book_litres_20c"`
	After ledger.Volume `json:"after_litres_20c"`
	// InApp is what the app stores today, and ToType what it should. Both are nil without a source.
	InApp  *ledger.Volume `json:"app_litres,omitempty"`
	ToType *ledger.Volume `json:"to_type_litres,omitempty"`
	// ToTypeByLot divides that, where the app has several lots in the vessel.
	ToTypeByLot []LotFigure `json:"to_type_by_lot,omitempty"`
	// Outranked says that the vessel was dipped or emptied after the count, which therefore leaves today's volume as it is.
	Outranked bool `json:"outranked,omitempty"`
	// Overfull says that the count is above the vessel's capacity.
	Overfull bool `json:"overfull,omitempty"`
}

// LotFigure is what the app should store for one lot.
type LotFigure struct {
	Lot    string        `json:"lot"`
	Volume ledger.Volume `json:"litres"`
}

// Verdict is what a count does to a vessel, in a word.
type Verdict string

// The verdicts.
const (
	Opened    Verdict = "opened"
	Reopened  Verdict = "reopened"
	Dropped   Verdict = "withdrawn" // an earlier opening file had it, and this one has not
	Agrees    Verdict = "agrees"
	Adjusted  Verdict = "adjusted"
	Unchanged Verdict = "unchanged" // it was booked before
)

// progressEvery is how many vessels of a count take a second or two.
const progressEvery = 10_000

// counter gathers a count's events.
type counter struct {
	*Count
	CountPlan
	*survey
	translator *translate.Translator
	now        time.Time
	sourced    bool
	// gathered are the events that have yet to be handed to emit.
	gathered []ledger.Event
	emit     func([]ledger.Event) error
}

// Plan holds a count against the book, with the translator as it stood at the store's
// head. sourced says that it has had a snapshot. What the book does not allow is an
// [ErrImpossible], or among the problems if it is a row's fault.
//
// It hands the events to emit, a vessel at a time, and keeps none. They lack their site
// and id, and are void if there is an error or a problem in the end. Without emit it is
// a preview, and only that has lines.
func (count *Count) Plan(store *projection.Store, translator *translate.Translator, sourced bool, now time.Time, emit func([]ledger.Event) error) (CountPlan, error) {
	c := &counter{Count: count, translator: translator, now: now, sourced: sourced, emit: emit}
	err := c.check(store)
	if err == nil {
		c.survey, err = newSurvey(store, count)
	}
	if err != nil {
		return CountPlan{}, err
	}
	if emit == nil {
		c.Lines = make([]CountLine, 0, len(count.Vessels))
	}
	c.describeLots()
	named := map[string]int{}
	c.Books = map[string]ledger.Volume{}
	for i := range count.Vessels {
		if i > 0 && i%progressEvery == 0 {
			slog.Info("holding the count against the book", "vessel", i, "of", len(count.Vessels), "preview", emit == nil)
		}
		counted := &count.Vessels[i]
		s, err := c.vesselFor(counted)
		switch line := counted.Parts[0].Line; {
		case err != nil:
			c.Problems = append(c.Problems, Problem{line, err.Error()})
		case named[s.ID] != 0:
			c.Problems = append(c.Problems, Problem{line, fmt.Sprintf("%s is in row %d too, under another name: keep one of them", s.Name, named[s.ID])})
		default:
			named[s.ID] = line
			if err := c.count(s.ID, counted); err != nil {
				return CountPlan{}, err
			}
		}
	}
	if len(c.Problems) > 0 {
		return CountPlan{Problems: c.Problems}, nil
	}
	if err := c.withdrawAllBut(named); err != nil {
		return CountPlan{}, err
	}
	err = c.flush()
	c.SameDay = len(c.sameDay)
	return c.CountPlan, err
}

// count books a vessel's rows or, for nil, takes back those of an earlier file.
func (c *counter) count(vesselID string, counted *Counted) error {
	v, err := c.load(vesselID)
	if err != nil {
		return err
	}
	if counted == nil {
		c.withdraw(v)
	} else {
		c.Books[v.ID] = sum(v.postings(v.history...))
		c.book(v, counted)
	}
	return c.flush()
}

func (c *counter) flush() error {
	events := c.gathered
	c.gathered, c.Events = nil, c.Events+len(events)
	if c.emit == nil {
		return nil
	}
	c.Lines = nil
	for i := range events {
		evidence := &events[i].Evidence
		evidence.Origin, evidence.CommitTime, evidence.Approver = ledger.OriginFile, c.At, c.By
	}
	return c.emit(events)
}

func (c *counter) check(store *projection.Store) error {
	sound := func(v Counted) bool {
		return v.Name != "" && len(v.Parts) > 0 && len(v.Parts) < ledger.MaxPostings/2 &&
			!slices.ContainsFunc(v.Parts, func(p Part) bool { return p.Measured < 0 || p.Measured > ledger.MaxVolume/ledger.MaxPostings })
	}
	switch {
	case c.Purpose != Opening && c.Purpose != StockTake || c.By == "" || slices.ContainsFunc(c.Vessels, func(v Counted) bool { return !sound(v) }):
		return refuse("this is not a count that cellar sent")
	case c.At.Year() < 1900 || c.At.After(c.now.Add(clockSlack)):
		return refuse("the count is dated %s: give the day on which it was taken", c.At.Format(time.DateOnly))
	case c.Purpose == StockTake && store.Head().Seq == 0:
		return refuse("the ledger has no book to hold a count against: open it with `cellar opening FILE` or `cellar run`")
	case c.Purpose == StockTake:
		return nil
	}
	signed, err := SignOff(store)
	if signed != nil {
		return refuse("%s signed the opening balances in event %d, so they stay as they are: `cellar count` books a stock-take", signed.Operator, signed.Seq)
	}
	return err
}

// SignOff returns the event that signed the opening balances, or nil.
func SignOff(store *projection.Store) (*ledger.Event, error) {
	closes, err := store.OfKind(ledger.KindClose)
	for i := range closes {
		if closes[i].Closing.Period == ledger.PeriodOpening {
			return &closes[i].Event, nil
		}
	}
	return nil, err
}

// withdrawAllBut takes back what an earlier opening file said of the vessels that this one leaves out.
func (c *counter) withdrawAllBut(named map[string]int) error {
	if c.Purpose != Opening {
		return nil
	}
	var left []string
	earlier := 0
	for _, id := range slices.Sorted(maps.Keys(c.vessels)) {
		switch v := c.vessels[id]; {
		case v.mark != "":
			earlier++
			if named[id] == 0 && !c.Add {
				left = append(left, id)
			}
		case named[id] == 0 && v.snapshotHasWine:
			c.Uncounted = append(c.Uncounted, c.subject(id).Name)
		}
	}
	if len(left) > 0 && len(left) == earlier && !c.Replace {
		return refuse("an opening file replaces the one before, and this one has none of its %d vessels, such as %s: "+
			"give --add to keep those, or --replace to take them back", earlier, cmp.Or(c.subject(left[0]).Name, left[0]))
	}
	for _, id := range left {
		if err := c.count(id, nil); err != nil {
			return err
		}
	}
	return nil
}
