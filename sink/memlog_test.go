package sink_test

import (
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/sim/memlog"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/sinktest"
)

// What the simulation shows on its log holds for the real ones only if they behave alike.
func TestTheSimulationsLogConforms(t *testing.T) {
	sinktest.Run(t, func(*testing.T) sinktest.Opener {
		log := memlog.New()
		return func() sink.Log { return log }
	})
}
