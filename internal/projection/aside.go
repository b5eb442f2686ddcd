package projection

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/ledger"
)

// asideMark joins a projection's path to the time when it was set aside.
const asideMark = ".diverged-"

// Reached returns the last event of a site that the projection at path has taken in. It
// changes nothing, and gives the zero head for a file that it cannot read.
func Reached(path, site string) ledger.Head {
	if _, err := os.Stat(path); err != nil {
		return ledger.Head{}
	}
	at, err := peek(path, "mode=ro")
	if err != nil {
		// In a read-only folder SQLite cannot make its side files.
		at, _ = peek(path, "immutable=1")
	}
	if at.site != site {
		return ledger.Head{}
	}
	return at.head
}

func peek(path, options string) (position, error) {
	f, err := sqlitefile.Connect(sqlitefile.URL(path, options+"&_pragma=busy_timeout(1000)"))
	if err != nil {
		return position{}, err
	}
	defer f.Close()
	return (&file{File: f}).position()
}

// setAside keeps a projection that the log no longer bears out.
func setAside(path string) error {
	aside := path + asideMark + time.Now().UTC().Format("20060102T150405.000Z")
	for _, ending := range sideFiles {
		if err := os.Rename(path+ending, aside+ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("setting the projection aside: %w", err)
		}
	}
	slog.Warn("the log lacks events that were read from it before, so the old projection is set aside", "kept_in", aside)
	return nil
}
