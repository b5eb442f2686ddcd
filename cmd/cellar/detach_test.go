package main

import (
	"net"
	"os"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

func TestDetachWaitsForTheBridgeToStopAndResyncAttachesAgain(t *testing.T) {
	onEachSource(t, func(t *testing.T, engine servers.Engine) {
		n := twoTanks(t, engine, "")
		stop := n.startBridge()
		n.want(exitFailed, "detach", "a bridge is running (cellar run")
		stop()

		if engine == onPostgres {
			n.want(exitDone, "detach", "Removed replication slot cellar_", "Removed publication cellar_")
			if made := n.madeInSource(); made != 0 {
				t.Errorf("%d things are left in the source", made)
			}
			n.want(exitDone, "status", "problem", "lag           unknown")
		}
		n.want(exitDone, "detach", "nothing of site", "`cellar resync` attaches")

		n.sql("UPDATE tanks SET volume_l = 850 WHERE id = 1")
		n.want(exitDone, "resync")
		n.want(exitDone, "balance T1", "850.000")
	})
}

func TestDetachNeedsNoLedger(t *testing.T) {
	for name, lose := range map[string]func(newcomer){
		"deleted": func(n newcomer) { n.check(os.RemoveAll(n.path("cellar-data"))) },
		"damaged": func(n newcomer) {
			n.check(os.WriteFile(n.path("cellar-data/ledger.db"), []byte("no ledger at all"), 0o600))
		},
		"broker gone": func(n newcomer) {
			silent, err := net.Listen("tcp", "127.0.0.1:0")
			n.check(err)
			n.t.Cleanup(func() { silent.Close() })
			n.reconfigure("pairing:", "ledger: {url: 'kafka://"+silent.Addr().String()+"/ledger'}\npairing:")
		},
	} {
		t.Run(name, func(t *testing.T) {
			n := twoTanks(t, onPostgres, "")
			n.want(exitDone, "run --once")
			lose(n)
			n.want(exitDone, "detach", "Removed replication slot")
			if made := n.madeInSource(); made != 0 {
				t.Errorf("%d things are left in the source", made)
			}
		})
	}
}
