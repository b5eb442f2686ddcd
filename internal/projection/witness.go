package projection

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/ledger"
)

// asideMark joins a projection's path to the time when it was set aside.
const asideMark = ".diverged-"

// Witness is a projection's word that a ledger once reached a certain head.
type Witness struct {
	// Path is the file, which has the bytes of every event up to Head.
	Path string
	Head ledger.Head
	// FirstID is the id of that ledger's first event.
	FirstID string
}

// Witnesses returns what the projection at path has seen, and each one that was
// set aside there. It changes nothing, and passes over files that it cannot read.
func Witnesses(path string) []Witness {
	dir, base := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	var witnesses []Witness
	for _, entry := range entries {
		name := entry.Name()
		if name != base && (!strings.HasPrefix(name, base+asideMark) || !strings.HasSuffix(name, "Z")) {
			continue
		}
		at, err := peek(dir+name, "mode=ro")
		if err != nil {
			// In a read-only folder SQLite cannot make its side files.
			at, err = peek(dir+name, "immutable=1")
		}
		if err == nil && at.head.Seq > 0 {
			witnesses = append(witnesses, Witness{Path: dir + name, Head: at.head, FirstID: at.firstID})
		}
	}
	return witnesses
}

func peek(path, options string) (position, error) {
	f, err := sqlitefile.Connect(sqlitefile.URL(path, options+"&_pragma=busy_timeout(1000)"))
	if err != nil {
		return position{}, err
	}
	defer f.Close()
	return (&file{f}).position()
}

// setAside keeps a projection that the log no longer bears out.
func setAside(path string) error {
	aside := path + asideMark + time.Now().UTC().Format("20060102T150405.000Z")
	for _, ending := range sideFiles {
		if err := os.Rename(path+ending, aside+ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("setting the projection aside: %w", err)
		}
	}
	slog.Warn("the log lacks events that were read from it before; `cellar verify` says more", "kept_in", aside)
	return nil
}
