package match

import (
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// What a cellar's instruments and habits allow.
const (
	// smallShare is how much of a vessel a stock-take may well correct.
	smallShare = 0.05

	// hoseShare is what stays in pump and hoses.
	hoseShare = 0.005
	// LeesShare is the most of a vessel that its gross lees take.
	LeesShare = 0.12
	// looseShare is the most by which a job's sides differ on any account.
	looseShare = 0.25

	// largestBarrel is a large puncheon, and mostUllage the share of one that a topping fills.
	largestBarrel = 1000 * ledger.Litre
	mostUllage    = 0.15

	// A program saves its statements within seconds, even by a clock that gives only
	// whole ones. A person saves the next vessel within minutes.
	seconds = 2 * time.Second
	minutes = 6 * time.Minute
	shift   = 12 * time.Hour
)

func part(volume ledger.Volume, share float64) ledger.Volume {
	return ledger.Volume(float64(volume.Abs()) * share)
}

func isNothing(volume ledger.Volume) bool { return volume.Abs() <= share.Hair }

func (c *Change) after() ledger.Volume { return c.Before + c.Amount }
func (c *Change) rises() bool          { return c.Amount > 0 }
func (c *Change) fills() bool          { return c.rises() && isNothing(c.Before) }
func (c *Change) empties() bool        { return !c.rises() && isNothing(c.after()) }

// dipSized reports whether a dip may well have found the change.
func (c *Change) dipSized() bool {
	return c.Amount.Abs() <= max(part(c.Before, share.Gauge), min(share.Bucketful, part(c.Before, share.BarrelGauge)))
}

// small reports whether a stock-take may well have found the change.
func (c *Change) small() bool {
	held := max(c.Before, c.after())
	return c.Amount.Abs() <= max(part(held, smallShare), min(share.Bucketful, part(held, mostUllage)))
}

// fillsUllage reports whether a rise makes up for just what the vessel's last reading found missing.
func (c *Change) fillsUllage() bool {
	return c.Ullage > 0 && (c.Amount-c.Ullage).Abs() <= max(share.Hair, part(c.Ullage, hoseShare))
}

// isSmallTopping reports whether a barrel got a little wine.
func (c *Change) isSmallTopping() bool {
	return c.rises() && c.after() <= largestBarrel && c.Amount <= part(c.after(), mostUllage)
}

// topped reports whether a little wine brought a barrel to the bung.
func (c *Change) topped() bool {
	return c.isSmallTopping() && (c.fillsUllage() || c.Capacity > 0 && c.after() >= c.Capacity-part(c.Capacity, share.BarrelGauge))
}

func byOthers(a, b *Change) bool {
	return a.Operator != "" && b.Operator != "" && a.Operator != b.Operator
}
