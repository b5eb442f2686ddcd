package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cellarledger/cellarledger/capture/file"
)

var spreadsheetName = regexp.MustCompile(`(?i)^[^@]*\.(csv|tsv|xlsx|xlsm|xls|ods)$`)

// fileURL returns the URL by which the configuration reaches a file or folder that was
// named on the command line. It reports false for anything else, such as a database's URL.
func (a *app) fileURL(argument string) (url string, ok bool) {
	path := argument
	if strings.HasPrefix(argument, "file:") {
		var err error
		if path, err = file.Path(argument, "."); err != nil {
			return argument, true // Opening it says what is wrong.
		}
	} else if _, err := os.Stat(path); err != nil && (strings.Contains(path, "://") || !spreadsheetName.MatchString(path)) {
		return argument, false
	}
	return "file:" + a.besideConfig(path), true
}

// besideConfig makes a path from the working directory one from the configuration's.
func (a *app) besideConfig(path string) string {
	if !filepath.IsAbs(path) {
		// Either fails only without a working directory, and the path is then no worse.
		dir, _ := filepath.Abs(filepath.Dir(a.configPath))
		whole, _ := filepath.Abs(path)
		path = whole
		if dir != "" {
			if near, err := filepath.Rel(dir, whole); err == nil {
				path = filepath.ToSlash(near)
			}
		}
	}
	return path
}

// siteAfterFile names a site after its file, or after the folder of a pattern.
func siteAfterFile(url string) string {
	_, path, _ := strings.Cut(url, ":")
	if strings.Contains(filepath.Base(path), "*") {
		path = filepath.Dir(path)
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	name = strings.Trim(notInSiteName.ReplaceAllString(name, "-"), "-")
	return name[:min(len(name), 64)]
}
