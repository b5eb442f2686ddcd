package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Config is a site's cellar.yaml, with the defaults filled in.
type Config struct {
	Site string
	// DataDir is absolute. It may not exist yet.
	DataDir string
	// Location is the site's time zone, and never nil.
	Location *time.Location
	// Unit is what people read volumes in.
	Unit    units.Display
	Mapping mapping.Mapping
	Source  Source
	// Limits is the built-in table, with the file's changes.
	Limits limits.Table
	// Reports are the rules of the worksheets, with a column for each tax class of Limits.
	Reports excise.Rules

	// Ledger has no brokers for the embedded log.
	Ledger Kafka
	// Unconfirmed are the questions about the volumes that a draft has left open.
	Unconfirmed []string
	// Dir is the absolute folder of the file, where relative paths start.
	Dir string

	monitoring, notify *node
	// file is its name in messages.
	file string
	root *node
}

// Load reads the file at path.
func Load(path string) (*Config, error) {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{File: path, Problem: "there is no such file: draft one with `cellar init URL`, or name yours with --config"}
	} else if err != nil {
		return nil, &Error{File: path, Problem: fmt.Sprintf("%s: --config must name a file that this user may read", cause(err))}
	}
	return Parse(path, data)
}

// Parse reads data as if it were the file called name, beside which relative
// paths start. It looks at the environment, and opens nothing.
func Parse(name string, data []byte) (*Config, error) {
	dir, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return nil, &Error{File: name, Problem: "its folder cannot be found: " + err.Error()}
	}
	c := &Config{
		DataDir:  filepath.Join(dir, "cellar-data"),
		Location: time.UTC,
		Mapping:  mapping.Mapping{Pairing: mapping.Pairing{Window: 5 * time.Second, Tolerance: 0.02}},
		Source:   Source{CompareEvery: time.Hour},
		Limits:   limits.Default(),
		file:     name,
		Dir:      dir,
	}
	if c.root, err = parseDocument(name, data); err != nil {
		return nil, err
	}
	if err := c.read(c.root); err != nil {
		return nil, err
	}
	return c, nil
}

// ProjectionPath is the file that reading commands answer from.
func (c *Config) ProjectionPath() string { return filepath.Join(c.DataDir, "projection.db") }

func (c *Config) read(root *node) error {
	// These need the zone and the limits, which may come after them.
	var openingAt, historySince, reports *node
	err := object(mappingKeys(&c.Mapping), keys{
		"site":          site(&c.Site),
		"timezone":      zone(&c.Location),
		"display_unit":  parsed(&c.Unit, units.ParseDisplay),
		"data_dir":      c.path(&c.DataDir),
		"opening_at":    later(&openingAt),
		"history_since": later(&historySince),
		"unconfirmed":   list(&c.Unconfirmed, text),
		"source":        c.sourceReader(),
		"ledger":        c.ledgerReader(),
		"limits":        limitsReader(&c.Limits),
		"monitoring":    forBridge(&c.monitoring, new(Monitoring).keys()),
		"notify":        forBridge(&c.notify, new(Notify).keys()),
		"reports":       later(&reports),
	})(root)
	if err != nil {
		return err
	}
	c.Reports = c.defaultReports()
	if reports != nil {
		if err := c.readReports(reports); err != nil {
			return err
		}
	}
	if c.Site == "" {
		return c.ErrorAt("site", "it is missing: name this winery with a line such as `site: hillside`")
	}
	c.Mapping.Site, c.Mapping.Location, c.Mapping.Display = c.Site, c.Location, c.Unit
	if historySince != nil {
		if err := firstMoment(&c.Mapping.HistorySince, c.Location)(historySince); err != nil {
			return err
		}
	}
	if openingAt == nil {
		return nil
	}
	return firstMoment(&c.Mapping.OpeningAt, c.Location)(openingAt)
}

var siteName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func site(into *string) reader {
	return parsed(into, func(name string) (string, error) {
		if !siteName.MatchString(name) {
			return "", errors.New("cannot name a site: use up to 64 letters from a to z, digits, - and _")
		}
		return name, nil
	})
}

// path reads the name of a file or folder, and makes it absolute.
func (c *Config) path(into *string) reader {
	return parsed(into, func(path string) (string, error) {
		switch {
		case path[0] == '~':
			return "", errors.New("begins with ~, which only a shell understands: write ${HOME}")
		case filepath.IsAbs(path):
			return filepath.Clean(path), nil
		}
		return filepath.Join(c.Dir, path), nil
	})
}

// readFile stops just past the size limit, however long the file is.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxBytes+1))
}

// cause leaves out the path, which may have come from the environment.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// Confirmed fails while a draft's questions are open, since opening balances are for good.
func (c *Config) Confirmed() error {
	if len(c.Unconfirmed) == 0 {
		return nil
	}
	return c.ErrorAt("unconfirmed", "the ledger does not open on a guess. Settle each question, hold `cellar run --dry-run` against the app, "+
		"and then delete this key. The first is: "+c.Unconfirmed[0])
}
