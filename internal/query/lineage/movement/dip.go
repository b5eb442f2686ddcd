package movement

import (
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// DipSized reports whether a gain may be no more than the error of dipping wine of which
// the book had so much. It allows for two dips, since the book may stand on one that was low.
func DipSized(gain, held ledger.Volume) bool {
	return gain <= 2*max(share.Scale(held, share.Gauge), min(share.Bucketful, share.Scale(held, share.BarrelGauge)))
}
