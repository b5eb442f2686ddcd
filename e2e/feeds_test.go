package e2e

import (
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestTank12ThroughALog(t *testing.T) {
	on(t, orMatrix(setup{postgres, embedded}, setup{mysql, embedded}), func(_ *testing.T, s *site) {
		s.app(tank12Scene.sql())
		s.playTank12(ledger.OriginLog, func(c chapter) { s.app(c.sql()) })
	})
}
