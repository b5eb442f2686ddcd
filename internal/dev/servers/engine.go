package servers

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Engine names a database server.
type Engine struct {
	// Name is "postgres", "mariadb" or "mysql".
	Name string
	// Version is a release series, such as "18" or "8.4". Empty means whichever
	// the machine has, or else the default one.
	Version string
}

// String returns a name that suits a subtest, such as "postgres-18".
func (e Engine) String() string { return strings.TrimSuffix(e.Name+"-"+e.Version, "-") }

// Series returns the engine's version, or the default one if it names none.
func (e Engine) Series() string { return cmp.Or(e.Version, products[e.Name].defaultVersion) }

// Flags returns the server's command-line options that make it fit for change
// capture and quick, followed by settings, each of the form "name=value".
func (e Engine) Flags(settings ...string) []string {
	var flags []string
	for _, setting := range append(e.dialect().settings(e), settings...) {
		flags = append(flags, "--"+setting)
	}
	return flags
}

func (e Engine) dialect() dialect { return products[e.Name].dialect }

// A product says where to find an engine's programs.
type product struct {
	dialect        dialect
	defaultVersion string
	program        string         // the server's program
	banner         *regexp.Regexp // finds the release series in the output of --version
	variable       string         // the environment variable that names its folder
	folders        []string       // where Debian and Homebrew put it, off PATH
	condaPackage   string         // empty if conda-forge has none
	fix            string
}

var products = map[string]product{
	"postgres": {
		dialect: postgres{}, defaultVersion: "15", program: "postgres", variable: "PG_BIN",
		banner:       regexp.MustCompile(`\(PostgreSQL\) (\d+)`),
		folders:      append(homebrew("postgresql"), "/usr/lib/postgresql/*/bin"),
		condaPackage: "postgresql",
		fix:          "install postgresql with apt or brew, or set PG_BIN",
	},
	"mariadb": {
		dialect: mysql{}, defaultVersion: "10.11", program: "mariadbd", variable: "MARIADB_BIN",
		banner:  regexp.MustCompile(`Ver (\d+\.\d+)\S*-MariaDB`),
		folders: append(homebrew("mariadb"), "/usr/sbin"),
		fix:     "run `apt install mariadb-server` or `brew install mariadb`, or set MARIADB_BIN",
	},
	"mysql": {
		dialect: mysql{}, defaultVersion: "8.4", program: "mysqld", variable: "MYSQL_BIN",
		// MariaDB installs a mysqld too; its series have two digits.
		banner:       regexp.MustCompile(`Ver (\d\.\d+)`),
		folders:      append(homebrew("mysql"), "/usr/sbin"),
		condaPackage: "mysql-server",
		fix:          "install MySQL's server, or set MYSQL_BIN",
	},
}

func homebrew(formula string) []string {
	return []string{"/opt/homebrew/opt/" + formula + "*/bin", "/usr/local/opt/" + formula + "*/bin"}
}

// Installed reports whether the engine can start without a download.
func (e Engine) Installed(ctx context.Context) bool {
	_, _, onMachine := e.find(ctx)
	_, inCache := cached(condaEntry(e.condaSpec()))
	return onMachine || inCache
}

// Install makes sure that the engine can start without a download.
func (e Engine) Install(ctx context.Context) error {
	_, _, err := e.provide(ctx)
	return err
}

// provide returns the folder of the engine's programs and their release series.
func (e Engine) provide(ctx context.Context) (binDir, version string, err error) {
	p, known := products[e.Name]
	if !known {
		return "", "", fmt.Errorf("unknown engine %q: use postgres, mariadb or mysql", e.Name)
	}
	if binDir, version, found := e.find(ctx); found {
		return binDir, version, nil
	}
	missing := &MissingError{e.String(), p.fix}
	if p.condaPackage == "" {
		return "", "", missing
	}
	binDir, err = conda(ctx, e.condaSpec(), missing)
	return binDir, e.Series(), err
}

func (e Engine) condaSpec() string {
	if e == (Engine{"mysql", "5.7"}) {
		return "mysql=5.7" // The server has had a package of its own since 8.0.
	}
	return products[e.Name].condaPackage + "=" + e.Series()
}

// find looks for the engine among the machine's own programs.
func (e Engine) find(ctx context.Context) (binDir, version string, found bool) {
	p := products[e.Name]
	for _, folder := range p.searchPath() {
		path, err := exec.LookPath(filepath.Join(folder, p.program))
		if err != nil {
			continue
		}
		// The server's other programs stand beside the file, not beside a link to it.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			continue
		}
		output, _ := exec.CommandContext(ctx, path, "--version").Output()
		match := p.banner.FindStringSubmatch(string(output))
		if match != nil && (e.Version == "" || e.Version == match[1]) {
			return filepath.Dir(path), match[1], true
		}
	}
	return "", "", false
}

func (p product) searchPath() []string {
	folders := append([]string{os.Getenv(p.variable)}, filepath.SplitList(os.Getenv("PATH"))...)
	for _, pattern := range p.folders {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches) // newest first
		folders = append(folders, matches...)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}
