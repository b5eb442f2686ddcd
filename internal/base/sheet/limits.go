package sheet

import (
	"fmt"
	"io"
	"os"
)

// The limits, past which a file is refused.
const (
	maxBytes    = 64 << 20
	maxUnpacked = 256 << 20
	// maxRows is for each sheet, and MaxCells for the file. Empty rows do not count.
	maxRows  = 250_000
	maxCells = 5_000_000
)

var (
	errBytes    = fmt.Errorf("it is over the limit of %d MiB: remove the columns and sheets that are not needed", maxBytes>>20)
	errUnpacked = fmt.Errorf("it unpacks to over the limit of %d MiB: remove the sheets that are not needed, or save the table as CSV", maxUnpacked>>20)
	errRows     = fmt.Errorf("it has over the limit of %d rows: remove those that are not needed", maxRows)
	errCells    = fmt.Errorf("it has over the limit of %d cells: remove the columns and sheets that are not needed", maxCells)
)

// Load returns a file's bytes, unless they are past the limit.
func Load(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name a CSV or xlsx file", path)
	case info.Size() > maxBytes:
		return nil, fmt.Errorf("%s: %w", path, errBytes)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: %w", path, errBytes)
	}
	return data, err
}
