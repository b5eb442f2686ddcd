package servers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// MissingError says in one line what could not be provided, and what to install.
type MissingError struct {
	What string
	Fix  string
}

func (e *MissingError) Error() string { return e.What + " is not installed: " + e.Fix }

// Program returns the path of a program on PATH, or else installs the
// conda-forge package of the same name. The name may pin the version to
// install, as in "golangci-lint=2.12.2".
func Program(ctx context.Context, name string) (string, error) {
	program, _, _ := strings.Cut(name, "=")
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	bin, err := conda(ctx, name, &MissingError{program, "install it with your package manager"})
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(bin, program))
}

// Python returns the interpreter of a cached virtual environment that has the
// packages in a requirements file. A changed file gets a new environment.
func Python(ctx context.Context, requirementsFile string) (string, error) {
	requirements, err := os.ReadFile(requirementsFile)
	if err != nil {
		return "", err
	}
	interpreter := filepath.Join("bin", "python")
	if runtime.GOOS == "windows" {
		interpreter = filepath.Join("Scripts", "python.exe")
	}
	sum := sha256.Sum256(requirements)
	dir, err := cache(ctx, fmt.Sprintf("venv-%x", sum[:6]), func(dir string) error {
		python, err := exec.LookPath("python3")
		if err != nil {
			return &MissingError{"Python 3", "install python3 with its venv module"}
		}
		if err := run(exec.CommandContext(ctx, python, "-m", "venv", dir)); err != nil {
			return err
		}
		return run(exec.CommandContext(ctx, filepath.Join(dir, interpreter),
			"-m", "pip", "install", "--quiet", "--no-compile", "--requirement", requirementsFile))
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, interpreter), nil
}

// conda installs a conda-forge package ("name" or "name=version") and returns
// the folder of its programs. It returns missing if the package cannot be had.
func conda(ctx context.Context, spec string, missing *MissingError) (string, error) {
	dir, err := cache(ctx, condaEntry(spec), func(dir string) error {
		micromamba, err := exec.LookPath("micromamba")
		if err != nil {
			return &MissingError{missing.What, missing.Fix + ", or install micromamba to have it fetched"}
		}
		err = run(exec.CommandContext(ctx, micromamba, "create", "--yes", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", spec))
		if err != nil && strings.Contains(err.Error(), "Could not solve") {
			return missing // There is no build for this platform.
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "bin"), nil
}

func condaEntry(spec string) string { return strings.ReplaceAll(spec, "=", "-") }
