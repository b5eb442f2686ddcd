package book

import (
	"cmp"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// meterShare is the share of a job by which its vessels may differ from its meter.
const meterShare = 0.005

// Side is a job's part in one vessel, in the app's litres. What leaves is negative.
type Side struct {
	Vessel *Vessel
	Wine   Wine
	Amount ledger.Volume
	// Metered is the job's own figure, if it has one that differs from Amount, and
	// nothing else changed the vessel. Otherwise it is nil.
	Metered *ledger.Volume
}

// Pour is the wine that a job has drawn from its sources.
type Pour struct {
	// Measured says that the job's figures were taken, and not worked out from each other.
	Measured bool
	// Volume is what was drawn, at 20 °C. Celsius is nil unless all of it had one temperature.
	Volume  ledger.Volume
	Celsius *float64

	// gauge is what was drawn in the app's litres. Each such litre that arrives is booked as
	// Volume/gauge litres.
	gauge ledger.Volume
	// tolerated is what the emptied vessels had on the book but not in them, from gaps within the dip
	// tolerance.
	tolerated ledger.Volume
	// assumed is how much of the gauge had no correction.
	assumed float64
	// agreed and doubt are the sources' [Vessel.Agreed] and [Vessel.Doubt], which the filled vessels
	// take over.
	agreed  *float64
	doubt   ledger.Volume
	sources int
}

// Factor is what one of the app's litres of the pour is at 20 °C.
func (p *Pour) Factor() float64 {
	if p.gauge == 0 {
		return 1
	}
	return float64(p.Volume) / float64(p.gauge)
}

// Corrected is the share of the pour, from 0 to 1, that was brought to 20 °C.
func (p *Pour) Corrected() float64 {
	if p.gauge == 0 {
		return 0
	}
	return min(1, max(0, 1-p.assumed/float64(p.gauge)))
}

// Empties reports whether a side takes the last of its vessel's wine.
func (s Side) Empties() bool { return s.Amount != 0 && s.Vessel.Gauge()+s.Amount == 0 }

// Draw adds a source's wine to the pour, and returns what to post to that vessel.
func (p *Pour) Draw(s Side) (amount ledger.Volume) {
	v, celsius, factor := s.Vessel, s.Wine.Celsius, s.Vessel.Factor(s.Wine)
	amount = share.Scale(s.Amount, factor)
	volume, agreed := -amount, cmp.Or(celsius, v.Agreed)
	if s.Empties() {
		// Whatever temperature left in the vessel's book goes too. What arrives has its
		// share of that already, if it was measured today. The figures do not prove
		// whether it was, so the next reading may go either way.
		whole := v.Book() - v.Tolerated
		amount = -v.Book()
		p.doubt += (whole - volume).Abs()
		if !p.Measured || celsius == nil {
			volume, agreed = whole, v.Agreed
			p.doubt += v.Doubt
		}
		p.tolerated += v.Tolerated
		v.Agree(nil)
	} else if remeasured, ok := s.remeasured(factor); ok {
		amount = remeasured
		v.Agreed, v.Doubt = celsius, 0
	} else {
		v.Doubt += v.Allowance(celsius, amount)
	}

	p.sources++
	if p.sources == 1 {
		p.Celsius, p.agreed = celsius, agreed
	} else if !sameTemperature(p.Celsius, celsius) {
		p.Celsius = nil
		p.doubt += (&Vessel{Agreed: p.agreed}).Allowance(agreed, volume)
	}
	p.gauge -= s.Amount
	p.Volume += volume
	p.assumed -= float64(s.Amount) * (1 - v.Corrected)
	return amount
}

// Share is the part of a pour that goes to one vessel.
type Share struct {
	Volume ledger.Volume
	doubt  ledger.Volume
}

// Share divides the pour among the sides at which it arrives. Wine from outside the
// cellar is measured at the first of them.
func (p *Pour) Share(arriving []Side) []Share {
	var arrived ledger.Volume
	gauges := make([]ledger.Volume, len(arriving))
	for i, s := range arriving {
		gauges[i] = s.Amount
		arrived += s.Amount
	}
	if p.sources == 0 && len(arriving) > 0 {
		wine := arriving[0].Wine
		*p = Pour{gauge: arrived, Volume: arrived, assumed: float64(arrived), Celsius: wine.Celsius, agreed: wine.Celsius}
		if wine.Celsius != nil {
			p.Volume, p.assumed = share.Scale(arrived, FactorAt(*wine.Celsius, wine.Alcohol)), 0
		}
	}
	volumes, doubts := gauges, make([]ledger.Volume, len(gauges))
	if arrived != 0 {
		volumes, doubts = share.Out(share.Scale(arrived, p.Factor()), gauges), share.Out(p.doubt, gauges)
	}
	shares := make([]Share, len(arriving))
	for i := range shares {
		shares[i] = Share{volumes[i], doubts[i].Abs()}
	}
	return shares
}

// Fill brings a share into a vessel, and returns what to post there.
func (p *Pour) Fill(s Side, part Share) (amount ledger.Volume) {
	v, celsius := s.Vessel, s.Wine.Celsius
	amount, corrected := part.Volume, p.Corrected()
	if remeasured, ok := s.remeasured(p.Factor()); ok {
		amount, corrected = remeasured, 1
		v.Agreed, v.Doubt = celsius, 0
	} else if v.Gauge() == 0 || v.Agreed == nil {
		v.Agreed, v.Doubt = p.agreed, part.doubt
		if celsius != nil && p.Celsius != nil { // The source's may be out of date.
			v.Doubt += share.Scale(s.Amount, v.Factor(s.Wine)-FactorAt(*p.Celsius, s.Wine.Alcohol)).Abs()
		}
	} else {
		v.Doubt += part.doubt + v.Allowance(p.agreed, amount)
	}
	v.mix(amount, corrected)
	return amount
}

// remeasured returns how far a side moves its vessel's book, if it differs from the
// meter only by temperature. That happens when a vessel is dipped after the work, and
// has warmed or cooled since the dip before: the difference between the two dips then
// holds the swelling of all its wine, which did not move.
func (s Side) remeasured(factor float64) (amount ledger.Volume, ok bool) {
	v := s.Vessel
	if s.Metered == nil || s.Wine.Celsius == nil || v.Gauge() == 0 || sameTemperature(s.Wine.Celsius, v.Agreed) {
		return 0, false
	}
	amount = share.Scale(v.Gauge()+s.Amount, v.Factor(s.Wine)) - v.Book() + v.Tolerated
	want := share.Scale(*s.Metered, factor)
	miss := (amount - want).Abs()
	return amount, miss < (s.Amount-*s.Metered).Abs() && miss <= share.Scale(want.Abs(), meterShare)
}
