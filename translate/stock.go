package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

// volumeSource is a compiled [VolumeTable].
type volumeSource struct {
	where, volume *field
	vessel, lot   link
	gauge         gauge
	thermometer   thermometer
	remarks       remarkFields
}

type remarkFields struct{ time, operator, note *field }

func (f remarkFields) read(s *scope) remarks {
	if s.row == nil {
		return remarks{}
	}
	return remarks{Time: f.time.text(s), Operator: f.operator.text(s), Note: f.note.text(s)}
}

// fresh keeps of a row's remarks those that are about its latest change. What an
// earlier edit left behind is no evidence.
func (f remarkFields) fresh(was, now remarks) remarks {
	if now.Operator == was.Operator && now.Time == was.Time && f.time != nil {
		now.Operator = ""
	}
	if now.Time == was.Time {
		now.Time = ""
	}
	if now.Note == was.Note {
		now.Note = ""
	}
	return now
}

// stock is the wine that one row stores. The zero stock is a row that does not count.
type stock struct {
	Vessel string `json:"vessel,omitempty"`
	Lot    string `json:"lot,omitempty"`
	figure
	// Unbookable says that the row cannot be read, so this is its last good stock.
	Unbookable bool `json:"unbookable,omitempty"`
	// Kept is the wine of the vessel's rows that went while this one could not be read.
	Kept *[]portion `json:"kept,omitempty"`

	said *remarks // nil for none
}

// mostRowsCited bounds the evidence that a leg gathers.
const mostRowsCited = 100

// draft gathers what the transaction under way does to one vessel.
type draft struct {
	said    remarks
	celsius *float64
	rows    []ledger.Row
	omitted int64
	// opened and closed say that a row began or ceased to count. Apps that close
	// a row and insert its successor copy its note, so closedNotes are not fresh.
	opened, closed bool
	closedNotes    []string
}

// change returns a vessel's draft, and so makes it part of the transaction.
func (t *Translator) change(v *vessel) *draft {
	if v.draft == nil {
		v.draft = &draft{}
		t.changed = append(t.changed, v)
		t.unsaved.vessels[v] = struct{}{}
	}
	return v.draft
}

// restock reads a touched row's wine, and moves the holdings by the difference.
func (t *Translator) restock(r *row, s *scope) {
	for i, source := range r.table.volumes {
		was := r.stock[i]
		now, err := t.readStock(source, s)
		about := []string{r.table.name, r.was.key, strconv.Itoa(i)}
		if was.Unbookable {
			t.ledger.Clear(findingID(Unbookable, about...))
		}
		if err != nil {
			about[1] = r.key
			now = t.lastGoodStock(r, i)
			t.raise(Finding{
				Kind: Unbookable, Time: t.now.Time, Table: r.table.name, Key: r.key,
				Message: fmt.Sprintf("Row %s of %s cannot be booked: %s. The book stays as it was until the app is corrected.", r.key, r.table.name, err),
			}, t.vesselByID(now.Vessel), about...)
		}
		now.remember(source.remarks.read(s))
		if r.stock[i] = now; was.Kept != now.Kept {
			t.storeKept(was, -1)
			t.storeKept(now, 1)
		}
		if was.Vessel != now.Vessel || was.Lot != now.Lot || was.Volume != now.Volume {
			t.moveStock(r, source, s, was, now)
		}
	}
}

// wine is a stock as its row spells it.
type wine struct {
	vessel, lot target
	amount      figure
}

func (source *volumeSource) read(s *scope) (wine, error) {
	if s.row == nil {
		return wine{}, nil
	}
	if admitted, err := source.where.admits(s); !admitted || err != nil {
		return wine{}, err
	}
	amount, err := source.gauge.read(s, source.volume)
	vessel, vesselErr := source.vessel.read(s)
	lot, lotErr := source.lot.read(s)
	return wine{vessel, lot, amount}, cmp.Or(err, vesselErr, lotErr)
}

func (t *Translator) readStock(source *volumeSource, s *scope) (stock, error) {
	w, err := source.read(s)
	if err != nil || w.vessel.Key == "" && w.amount.Volume == 0 {
		return stock{}, err
	}
	read := stock{Vessel: t.resolve(t.vessels, w.vessel).ID, figure: w.amount}
	if w.lot.Key != "" && w.amount.Volume != 0 {
		read.Lot = t.resolve(t.lots, w.lot).ID
	}
	return read, nil
}

func (s *stock) remember(said remarks) {
	if s.said = nil; said != (remarks{}) {
		s.said = new(said)
	}
}

func (t *Translator) lastGoodStock(r *row, source int) stock {
	last := r.stock[source]
	if t.snapshot != nil {
		if stocks := t.snapshot.stocks[rowName{r.table.name, r.key}]; source < len(stocks) {
			last = stocks[source]
		}
	}
	last.Unbookable = true
	return last
}

// moveStock takes a row's old wine out of the holdings and puts its new wine in.
func (t *Translator) moveStock(r *row, source *volumeSource, s *scope, was, now stock) {
	before := r.was.values.unpack()
	var saidBefore, said remarks
	if was.said != nil {
		saidBefore = *was.said
	}
	if now.said != nil && t.snapshot == nil {
		if before == nil && !r.was.inserted { // It was forgotten, so nothing shows what is new in it.
			saidBefore = *now.said
		}
		said = source.remarks.fresh(saidBefore, *now.said)
	}
	// Wine that left was last at the temperature of the row that it left.
	celsius := source.thermometer.read(s.orElse(before))
	cited := ledger.Row{Role: ledger.RoleVolume, Table: r.table.name, Key: r.key, Unit: cmp.Or(now.Unit, was.Unit), Temperature: celsius}
	if was.Unit != "" && was.Unit != cited.Unit {
		was.Text += " " + was.Unit
	}

	for _, id := range slices.Compact([]string{was.Vessel, now.Vessel}) {
		v := t.vesselByID(id)
		if v == nil {
			continue
		}
		d, cited := t.change(v), cited
		if id == was.Vessel {
			v.holding(was.Lot).Stored -= was.Volume
			cited.Before = was.Text
		}
		if id == now.Vessel {
			v.holding(now.Lot).Stored += now.Volume
			cited.After = now.Text
		}
		if now.Vessel == "" {
			if d.closed = true; saidBefore.Note != "" && len(d.closedNotes) < mostRowsCited {
				d.closedNotes = append(d.closedNotes, saidBefore.Note)
			}
		}
		d.opened = d.opened || was.Vessel == ""
		d.said, d.celsius = d.said.or(said), cmp.Or(celsius, d.celsius)
		if len(d.rows) == mostRowsCited {
			d.omitted++
			continue
		}
		if cited.VesselID = id; t.snapshot == nil {
			cited.Columns = r.table.columnsChanged(before, s.row)
		}
		d.rows = append(d.rows, cited)
	}
}

// orElse returns the scope, or for a deleted row one of its last values.
func (s *scope) orElse(last capture.Row) *scope {
	if s.row != nil {
		return s
	}
	return s.mirror.scope(last)
}

// or fills the gaps in some remarks from others.
func (r remarks) or(other remarks) remarks {
	return remarks{Time: cmp.Or(r.Time, other.Time), Operator: cmp.Or(r.Operator, other.Operator), Note: cmp.Or(r.Note, other.Note)}
}
