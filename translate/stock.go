package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// mostRowsCited bounds the evidence that a leg gathers.
const mostRowsCited = 100

// draft gathers what the transaction under way does to one vessel.
type draft struct {
	said    mapping.Said
	celsius *float64
	rows    []ledger.Row
	omitted int64
	// opened and closed say that a row began or ceased to count. Apps that close
	// a row and insert its successor copy its note, so closedNotes are not fresh.
	opened, closed bool
	closedNotes    []string
	// deleted says that one of the rows that ceased to count is gone altogether.
	deleted bool
}

// change returns a vessel's draft, and so makes it part of the transaction.
func (t *Translator) change(v *vessel) *draft {
	if v.draft == nil {
		v.draft = t.drafts.take()
		t.changed = append(t.changed, v)
		t.touchVessel(v)
	}
	return v.draft
}

// restock reads a touched row's wine, and moves the holdings by the difference.
func (t *Translator) restock(r *mapping.Row, s *mapping.Scope) {
	for i, source := range r.Table.Volumes {
		was := r.Stock[i]
		now, err := t.readStock(source, s)
		about := []string{r.Table.Name, r.Was.Key, strconv.Itoa(i)}
		if was.Unbookable {
			t.ledger.Clear(findingID(Unbookable, about...))
		}
		if err != nil {
			about[1] = r.Key
			now = t.lastGoodStock(r, i)
			if t.rebuilt {
				w, _ := source.Read(s) // It names the vessel whatever else is wrong.
				t.snapshot.unread = append(t.snapshot.unread, unreadRow{&r.Stock[i], w.Vessel})
			}
			t.raise(Finding{
				Kind: Unbookable, Time: t.now.Time, Table: r.Table.Name, Key: r.Key,
				Message: fmt.Sprintf("Row %s of %s cannot be booked: %s. The book stays as it was until the app is corrected.", r.Key, r.Table.Name, err),
			}, t.vesselByID(now.Vessel), about...)
		}
		source.Remember(&now, s)
		r.Stock[i] = now
		if was.Kept != now.Kept {
			t.storeKept(was, -1)
			t.storeKept(now, 1)
		}
		if was.Vessel != now.Vessel || was.Lot != now.Lot || was.Volume != now.Volume {
			t.moveStock(r, source, s, was, now)
		}
	}
}

func (t *Translator) readStock(source *mapping.VolumeSource, s *mapping.Scope) (mapping.Stock, error) {
	w, err := source.Read(s)
	if err != nil || w.Vessel.Key == "" && w.Amount.Volume == 0 {
		return mapping.Stock{}, err
	}
	read := mapping.Stock{Vessel: t.resolve(t.vessels, w.Vessel).ID, Figure: w.Amount}
	if w.Lot.Key != "" && w.Amount.Volume != 0 {
		read.Lot = t.use(t.resolve(t.lots, w.Lot)).ID
	}
	return read, nil
}

// use notes that a vessel holds a lot.
func (t *Translator) use(lot *subject) *subject {
	if !lot.Unused {
		return lot
	}
	lot.Unused = false
	if t.snapshot == nil {
		lot.FirstHeld = t.now.Clock
	}
	t.unsaved.subjects[lot] = struct{}{}
	return lot
}

func (t *Translator) lastGoodStock(r *mapping.Row, source int) mapping.Stock {
	last := r.Stock[source]
	if t.snapshot != nil {
		if stocks := t.snapshot.stocks[rowName{r.Table.Name, r.Key}]; source < len(stocks) {
			last = stocks[source]
		}
	}
	last.Unbookable = true
	return last
}

// moveStock takes a row's old wine out of the holdings and puts its new wine in.
func (t *Translator) moveStock(r *mapping.Row, source *mapping.VolumeSource, s *mapping.Scope, was, now mapping.Stock) {
	saidBefore := was.Said()
	var said mapping.Said
	if t.snapshot == nil {
		said = source.Fresh(r, was, now)
	}
	// Wine that left was last at the temperature of the row that it left.
	celsius := source.Celsius(s, r.Was.Values)
	cited := ledger.Row{Role: ledger.RoleVolume, Table: r.Table.Name, Key: r.Key, Unit: cmp.Or(now.Unit, was.Unit), Temperature: celsius}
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
			v.Holding(was.Lot).Stored -= was.Volume
			cited.Before = was.Text
		}
		if id == now.Vessel {
			v.Holding(now.Lot).Stored += now.Volume
			cited.After = now.Text
		}
		if now.Vessel == "" {
			d.closed = true
			if saidBefore.Note != "" && len(d.closedNotes) < mostRowsCited {
				d.closedNotes = append(d.closedNotes, saidBefore.Note)
			}
		}
		d.opened, d.deleted = d.opened || was.Vessel == "", d.deleted || r.Values == ""
		d.said, d.celsius = d.said.Or(said), cmp.Or(celsius, d.celsius)
		if len(d.rows) == mostRowsCited {
			d.omitted++
			continue
		}
		cited.VesselID = id
		if t.snapshot == nil {
			cited.Columns = r.Table.ColumnsChanged(r.Was.Values.Unpack(), s.Row)
		}
		d.rows = append(d.rows, cited)
	}
}
