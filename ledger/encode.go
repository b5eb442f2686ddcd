package ledger

import (
	"bytes"
	"encoding/binary"
	"math"
	"sync"
	"time"
)

// encoder writes Avro's binary encoding, field by field in the schema's order.
// The hash chain covers these bytes, so no library's next version may choose them.
// The tests hold them against goavro's.
type encoder struct{ out []byte }

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encode returns an event's single-object encoding, with its text cut.
func encode(e *Event) []byte {
	w := encoders.Get().(*encoder)
	defer encoders.Put(w)
	w.out = append(w.out[:0], header...)
	w.event(e)
	return bytes.Clone(w.out)
}

func (w *encoder) event(e *Event) {
	w.long(version)
	w.text(e.Site)
	w.long(e.Seq)
	w.name(e.ID)
	w.out = append(w.out, e.PrevHash[:]...)
	w.name(string(e.Kind))
	w.name(string(e.Basis))
	w.text(e.Reason, e.Operator)
	w.time(e.EventTime)
	w.time(e.RecordedTime)
	if w.present(e.Reverses != nil) {
		w.long(*e.Reverses)
	}
	w.text(e.Group)
	array(w, e.Postings, (*encoder).posting)
	optional(w, e.Reading, (*encoder).reading)
	optional(w, e.Subject, (*encoder).subject)
	optional(w, e.Closing, (*encoder).closing)
	w.evidence(&e.Evidence)
}

func (w *encoder) posting(p *Posting) {
	w.name(string(p.Account))
	w.text(p.VesselID, p.Vessel, p.LotID, p.Lot)
	w.volume(&p.Volume)
}

func (w *encoder) reading(r *Reading) {
	w.text(r.VesselID, r.Vessel)
	w.name(string(r.Instrument))
	w.volume(&r.Measured)
	w.volume(&r.Volume)
	w.volume(&r.Book)
	w.volume(&r.Tolerance)
}

func (w *encoder) subject(s *Subject) {
	w.name(string(s.Type))
	w.text(s.ID, s.Name)
	w.boolean(s.Removed)
	w.text(s.Class)
	optional(w, s.Capacity, (*encoder).volume)
	optional(w, s.Alcohol, (*encoder).double)
	array(w, s.Attributes, (*encoder).fact)
}

func (w *encoder) closing(c *Closing) {
	w.text(c.Period)
	w.time(c.From)
	w.time(c.Until)
}

func (w *encoder) evidence(e *Evidence) {
	w.name(string(e.Origin))
	w.long(e.Epoch)
	w.text(e.Position)
	if w.present(!e.CommitTime.IsZero()) {
		w.time(e.CommitTime)
	}
	w.text(e.StatedTime, e.Rule)
	w.name(string(e.Correction))
	optional(w, e.Temperature, (*encoder).double)
	array(w, e.Rows, (*encoder).row)
	w.long(e.RowsOmitted)
	w.text(e.Request, e.Proposer, e.Approver, e.Rationale)
	array(w, e.Facts, (*encoder).fact)
}

func (w *encoder) row(r *Row) {
	w.name(string(r.Role))
	w.text(r.Table, r.Key, r.VesselID, r.Before, r.After, r.Unit)
	optional(w, r.Temperature, (*encoder).double)
	array(w, r.Columns, (*encoder).column)
}

func (w *encoder) column(c *Column) { w.text(c.Name, c.Before, c.After) }
func (w *encoder) fact(f *Fact)     { w.text(f.Name, f.Value) }

// Avro's own types follow.

func (w *encoder) long(n int64)     { w.out = binary.AppendVarint(w.out, n) }
func (w *encoder) volume(v *Volume) { w.long(int64(*v)) }
func (w *encoder) time(t time.Time) { w.long(t.UnixMicro()) }

func (w *encoder) double(f *float64) {
	w.out = binary.LittleEndian.AppendUint64(w.out, math.Float64bits(*f))
}

func (w *encoder) boolean(b bool) {
	w.out = append(w.out, 0)
	if b {
		w.out[len(w.out)-1] = 1
	}
}

// name writes a string of ours as it is, and text strings from outside, cut.
func (w *encoder) name(s string) {
	w.out = append(binary.AppendVarint(w.out, int64(len(s))), s...)
}

func (w *encoder) text(texts ...string) {
	out := w.out
	for _, text := range texts {
		if text != "" { // About half are empty.
			text = Cut(text)
		}
		out = append(binary.AppendVarint(out, int64(len(text))), text...)
	}
	w.out = out
}

// present writes the branch of a union whose first is null.
func (w *encoder) present(is bool) bool {
	if is {
		w.long(1)
	} else {
		w.long(0)
	}
	return is
}

func optional[T any](w *encoder, value *T, write func(*encoder, *T)) {
	if w.present(value != nil) {
		write(w, value)
	}
}

// array writes the items as one block, and the empty block that ends them.
func array[T any](w *encoder, items []T, write func(*encoder, *T)) {
	if len(items) > 0 {
		w.long(int64(len(items)))
	}
	for i := range items {
		write(w, &items[i])
	}
	w.long(0)
}
