package file

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// ErrWindowsPath says that a path is only good on Windows, and this is another system.
var ErrWindowsPath = errors.New("it is a Windows path: name the place where this machine has that drive or share")

var drive = regexp.MustCompile(`^/?[A-Za-z]:[/\\]`)

// Path returns what a URL such as file:stock.xlsx names, starting from dir. The
// text after file: is a path as it stands. Only after file:// is it percent-encoded.
func Path(address, dir string) (string, error) {
	path, ok := strings.CutPrefix(address, "file:")
	if rest, encoded := strings.CutPrefix(path, "//"); ok && encoded {
		var err error
		if path, err = url.PathUnescape(rest); err != nil {
			return "", errors.New("it has a % that encodes nothing: write file: and the path as it is, without the two slashes")
		}
		if local, is := strings.CutPrefix(path, "localhost/"); is {
			path = "/" + local
		}
		if !strings.HasPrefix(path, "/") && !drive.MatchString(path) {
			if runtime.GOOS != "windows" {
				return "", fmt.Errorf("file:// must be followed by a whole path: for one beside the configuration, write file:%s", path)
			}
			path = "//" + path
		}
	}
	switch {
	case !ok || strings.TrimSpace(path) == "":
		return "", errors.New("it must name a file or a folder, as in file:stock.xlsx")
	case path[0] == '~':
		return "", errors.New("it begins with ~, which only a shell understands: write ${HOME}")
	case drive.MatchString(path) || strings.HasPrefix(path, `\\`):
		if runtime.GOOS != "windows" {
			return "", ErrWindowsPath
		}
		path = strings.TrimPrefix(path, "/")
	case !filepath.IsAbs(path):
		// One configuration may be read on Windows and elsewhere.
		path = filepath.Join(dir, strings.ReplaceAll(path, `\`, "/"))
	}
	return filepath.Clean(path), nil
}

// An export is a file that may hold a version.
type export struct {
	path string
	fs.FileInfo
}

// endings are those of exports. The formats that cannot be read are among them, so
// that they are refused and not overlooked.
var endings = []string{".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}

// list returns the source's file or, oldest first, its folder's exports.
func (s *Source) list() (exports []export, folder bool, err error) {
	dir, pattern := s.path, ""
	info, err := os.Stat(s.path)
	switch {
	case err == nil && !info.IsDir():
		return []export{{s.path, info}}, false, nil
	case err != nil && strings.Contains(filepath.Base(s.path), "*"):
		dir, pattern = filepath.Split(s.path)
	case err != nil:
		return nil, false, unreadable(s.path, err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, true, unreadable(dir, err)
	}
	for _, entry := range entries {
		if !isExport(entry.Name(), pattern) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			exports = append(exports, export{path, info})
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, true, unreadable(path, err)
		}
	}
	slices.SortFunc(exports, func(a, b export) int { return s.compare(a, b.Name(), b.ModTime()) })
	return exports, true, nil
}

// isExport leaves out the lock files of Excel and LibreOffice, and uploads under way.
func isExport(name, pattern string) bool {
	name = strings.ToLower(name)
	ending := filepath.Ext(name)
	if name[0] == '~' || name[0] == '.' || slices.Contains([]string{".tmp", ".part", ".filepart", ".crdownload"}, ending) {
		return false
	}
	if pattern == "" {
		return slices.Contains(endings, ending)
	}
	matches, _ := filepath.Match(strings.ToLower(pattern), name)
	return matches
}

func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing: put it back, or correct source.url", path)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s cannot be read (%w): let this user read it, or close the program that locks it", path, failure.Err)
	}
	return err
}

// compare orders an export against another's name and time.
func (s *Source) compare(e export, name string, written time.Time) int {
	if s.settings.ByTime && !e.ModTime().Equal(written) {
		return e.ModTime().Compare(written)
	}
	return cmp.Or(strings.Compare(sortable(e.Name()), sortable(name)), strings.Compare(e.Name(), name))
}

// sortable puts export 9 before export 10, and export before export (1).
func sortable(name string) string {
	var key []byte
	for rest := strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name))); rest != ""; {
		after := strings.TrimLeft(rest, "0123456789")
		if after == rest {
			key, rest = append(key, rest[0]), rest[1:]
			continue
		}
		number := strings.TrimLeft(rest[:len(rest)-len(after)], "0")
		key, rest = fmt.Appendf(key, "%03d%s", len(number), number), after
	}
	return string(key)
}
