package bridge

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/cellarledger/cellarledger/internal/bridge/lease"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/sink"
)

func TestOnlyAResyncTakesTheLogBackAndOnlyFromAStandby(t *testing.T) {
	for _, c := range []struct {
		insists  bool
		intruder string
		terms    int
	}{{true, string(lease.Standby) + "a", 2}, {true, "a", 1}, {false, string(lease.Standby) + "a", 1}} {
		cfg, err := config.Parse(filepath.Join(t.TempDir(), "cellar.yaml"), []byte("site: a\nsource: {url: 'postgres://127.0.0.1/never-asked'}"))
		if err != nil {
			t.Fatal(err)
		}
		b := newBridge(cfg, Options{})
		b.claim = lease.Bridge.Claim("a test")
		b.displacesStandby, b.plan = c.insists, &Plan{config: cfg}
		if b.log, err = site.OpenLog(cfg); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { b.log.Close() })

		terms := 0
		err = b.persist(t.Context(), func(term *term) error {
			terms++
			if terms == 1 {
				intruder, err := b.log.Acquire(t.Context(), sink.Claim{Writer: c.intruder})
				if err != nil {
					return err
				}
				t.Cleanup(func() { intruder.Close(t.Context()) })
			}
			return term.committer.commit()
		})
		if terms != c.terms || errors.Is(err, sink.ErrFenced) != (terms == 1) || terms == 2 && err != nil {
			t.Errorf("%+v: %d terms, and %v", c, terms, err)
		}
	}
}
