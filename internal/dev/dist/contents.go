package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const program = "./cmd/cellar"

// shipped are the files and folders that go with the program.
var shipped = []string{"README.md", "LICENSE", "docs", "deploy", "schemas", "examples/mappings", "examples/month-end"}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// file has a name with slashes.
type file struct {
	name string
	data []byte
	mode fs.FileMode
}

type platform struct{ os, arch string }

// contents returns an archive's files, always in the same order.
func (p platform) contents(version string) ([]file, error) {
	binary, err := p.build(version)
	if err != nil {
		return nil, err
	}
	files, err := gather(os.DirFS("."), shipped)
	if err != nil {
		return nil, err
	}
	licences, err := p.licences()
	return slices.Concat([]file{binary}, files, licences), err
}

func (p platform) build(version string) (file, error) {
	dir, err := os.MkdirTemp("", "cellar-dist-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(dir)
	binary := file{name: "cellar", mode: 0o755}
	if p.os == "windows" {
		binary.name += ".exe"
	}
	path := filepath.Join(dir, binary.name)
	// The linker drops the debugging data, so the compiler need not make it.
	_, err = p.goTool("build", "-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=-s -w -X main.version="+version, "-o", path, program)
	if err == nil {
		binary.data, err = os.ReadFile(path)
	}
	return binary, err
}

// gather leaves out Go sources and hidden files, and takes no mode from the checkout.
func gather(tree fs.FS, roots []string) (files []file, err error) {
	for _, root := range roots {
		err := fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(name, "/.") || strings.HasSuffix(name, ".go") {
				return err
			}
			f := file{name: name, mode: 0o644}
			if strings.HasSuffix(name, ".sh") {
				f.mode = 0o755
			}
			f.data, err = fs.ReadFile(tree, name)
			files = append(files, f)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// licences returns those of the modules that are linked in, which ask to go with any copy.
func (p platform) licences() (files []file, err error) {
	list, err := p.goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", program)
	if err != nil {
		return nil, err
	}
	goroot, err := p.goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	dirs := map[string]string{}
	for line := range strings.Lines(list + "go " + goroot) {
		if module, dir, found := strings.Cut(strings.TrimSpace(line), " "); found {
			dirs[module] = dir
		}
	}
	for _, module := range slices.Sorted(maps.Keys(dirs)) {
		entries, err := os.ReadDir(dirs[module])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			data, err := os.ReadFile(filepath.Join(dirs[module], entry.Name()))
			if err != nil {
				return nil, err
			}
			files = append(files, file{name: "licenses/" + module + "/" + entry.Name(), data: data, mode: 0o644})
		}
	}
	return files, nil
}

// goTool overrides whatever of the machine's own settings would change the program.
func (p platform) goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1", "GOARM64=v8.0")
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(output), nil
}
