package report

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// part is what one event did to one lot in one place.
type part struct {
	*lot
	place   place
	vessels []string
	// poured has the ids of the vessels that it went into.
	poured []string
	// in and out are not netted. evaporated is as much of out as a topping replaced.
	in, out, evaporated ledger.Volume
	// rest is the change that no entry accounts for yet.
	rest ledger.Volume
}

// filled is what the lot now has in the vessels that it went into.
func (p *part) filled() (volume ledger.Volume) {
	for _, id := range p.poured {
		volume += p.held[id]
	}
	return volume
}

// oneSided has the kinds whose every posting is against one outside account.
var oneSided = map[ledger.Kind]ledger.Account{
	ledger.KindOpeningBalance: ledger.AccountOpening,
	ledger.KindAdjust:         ledger.AccountVariance,
	ledger.KindRestate:        ledger.AccountThermal,
}

// post turns an event into entries.
func (j *journal) post(e *ledger.Event) {
	parts, first := j.partsOf(e), len(j.moves)
	j.divide(e, parts)
	if j.form != nil {
		j.form.posted(j, e, parts, first)
	}
}

// divide shares an event's outside postings, which name no lot, among its
// lots. What remains has passed from one lot or place to another.
func (j *journal) divide(e *ledger.Event, parts []*part) {
	if account, ok := oneSided[e.Kind]; ok {
		for _, p := range parts {
			j.enter(e, p, p.rest, account, "")
		}
		return
	}
	// The differences go first. What they leave of each lot is then just what was
	// bottled or received, and no millilitre of rounding is left to pass for a blend.
	for _, differences := range []bool{true, false} {
		for _, posting := range e.Postings {
			difference := posting.Account == ledger.AccountLoss || posting.Account == ledger.AccountVariance
			if posting.Account != ledger.AccountVessel && difference == differences {
				j.share(e, parts, posting)
			}
		}
	}
	// Wine stays within its group as far as it can, and there within its place: only the rest is a blend across groups.
	for _, fits := range []func(from, to *part) bool{
		func(from, to *part) bool { return from.group == to.group && from.place.key == to.place.key },
		func(from, to *part) bool { return from.group == to.group },
		func(from, to *part) bool { return from.place.key == to.place.key },
		func(_, _ *part) bool { return true },
	} {
		pair(parts, fits, func(from, to *part, volume ledger.Volume) { j.cross(e, from, to, volume) })
	}
}

func (j *journal) partsOf(e *ledger.Event) (parts []*part) {
	topped := map[string]bool{}
	for _, posting := range e.Postings {
		if posting.Account != ledger.AccountVessel {
			continue
		}
		l := j.lot(posting.LotID)
		in := j.placeOf(posting.VesselID, l)
		at := slices.IndexFunc(parts, func(p *part) bool { return p.lot == l && p.place.key == in.key })
		if at < 0 {
			at, parts = len(parts), append(parts, &part{lot: l, place: in})
		}
		p := parts[at]
		if name := cmp.Or(posting.Vessel, posting.VesselID); !slices.Contains(p.vessels, name) {
			p.vessels = append(p.vessels, name)
		}
		l.held[posting.VesselID] += posting.Volume
		if l.held[posting.VesselID] == 0 {
			delete(l.held, posting.VesselID)
		}
		p.rest += posting.Volume
		if posting.Volume > 0 {
			p.in += posting.Volume
			if !slices.Contains(p.poured, posting.VesselID) {
				p.poured = append(p.poured, posting.VesselID)
			}
			topped[posting.VesselID] = e.Kind == ledger.KindTop
			continue
		}
		p.out -= posting.Volume
		if topped[posting.VesselID] {
			p.evaporated -= posting.Volume
		}
	}
	return parts
}

// share has the lots that gave wine bear what left the cellar, and credits what
// entered it to the lots that received. Evaporation is the topped wine's own.
func (j *journal) share(e *ledger.Event, parts []*part, posting ledger.Posting) {
	book := func(p *part, volume ledger.Volume) {
		p.rest += volume
		j.enter(e, p, -volume, posting.Account, "")
	}
	volume := posting.Volume
	if posting.Account == ledger.AccountLoss && volume > 0 {
		for _, p := range parts {
			lost := min(p.evaporated, volume)
			book(p, lost)
			volume, p.evaporated, p.out = volume-lost, p.evaporated-lost, p.out-lost
		}
	}
	givers := func() bool {
		return apportion(volume, parts, func(p *part) ledger.Volume { return p.out }, func(p *part, share ledger.Volume) {
			book(p, share)
			p.out = max(p.out-share, 0)
		})
	}
	receivers := func() bool {
		return apportion(volume, parts, func(p *part) ledger.Volume { return p.in }, func(p *part, share ledger.Volume) {
			book(p, share)
			p.in = max(p.in+share, 0)
		})
	}
	first, second := givers, receivers
	if volume < 0 {
		first, second = receivers, givers
	}
	if !first() && !second() {
		apportion(volume, parts, func(*part) ledger.Volume { return 1 }, book)
	}
}

// apportion gives out a volume by weight, to the millilitre, unless no part has any weight.
func apportion(volume ledger.Volume, parts []*part, weight func(*part) ledger.Volume, give func(*part, ledger.Volume)) bool {
	var whole ledger.Volume
	for _, p := range parts {
		whole += weight(p)
	}
	if whole == 0 {
		return false
	}
	divider := share.DivideDown(volume.Abs(), whole)
	sign := ledger.Volume(cmp.Compare(volume, 0))
	for _, p := range parts {
		give(p, sign*divider.Share(weight(p)))
	}
	return true
}

// pair sets the parts that are short against those that are over, in order.
func pair(parts []*part, fits func(from, to *part) bool, moved func(from, to *part, volume ledger.Volume)) {
	for _, from := range parts {
		for _, to := range parts {
			if volume := min(-from.rest, to.rest); volume > 0 && fits(from, to) {
				from.rest, to.rest = from.rest+volume, to.rest-volume
				moved(from, to, volume)
			}
		}
	}
}
