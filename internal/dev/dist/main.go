package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	versionSyntax  = regexp.MustCompile(`^\w[\w.+-]*$`)
	platformSyntax = regexp.MustCompile(`^([a-z0-9]+)/([a-z0-9]+)$`)
)

func main() {
	version := flag.String("version", "dev", "the release's name")
	into := flag.String("into", "dist", "the folder for the archives")
	flag.Parse()
	if err := run(*version, *into, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(version, into string, names []string) error {
	if !versionSyntax.MatchString(version) {
		return fmt.Errorf("%q cannot name a release: use letters, digits and . + - _", version)
	}
	if len(names) == 0 {
		return errors.New("name a platform, such as linux/amd64")
	}
	var platforms []platform
	for _, name := range names {
		parts := platformSyntax.FindStringSubmatch(name)
		if parts == nil {
			return fmt.Errorf("%q is not a platform: write one such as linux/amd64", name)
		}
		platforms = append(platforms, platform{os: parts[1], arch: parts[2]})
	}
	if err := os.MkdirAll(into, 0o750); err != nil {
		return err
	}
	for _, p := range platforms {
		files, err := p.contents(version)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", p.os, p.arch, err)
		}
		folder, ending, pack := fmt.Sprintf("cellar_%s_%s_%s", version, p.os, p.arch), ".tar.gz", packTar
		if p.os == "windows" {
			ending, pack = ".zip", packZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, folder, files); err != nil {
			return err
		}
		if err := publish(filepath.Join(into, folder+ending), archive.Bytes()); err != nil {
			return err
		}
	}
	return writeChecksums(into, version)
}

// writeChecksums covers all of the version's archives, also those of earlier runs.
func writeChecksums(into, version string) error {
	entries, err := os.ReadDir(into)
	if err != nil {
		return err
	}
	var list bytes.Buffer
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, "cellar_"+version+"_") || !strings.HasSuffix(name, ".zip") && !strings.HasSuffix(name, ".tar.gz") {
			continue
		}
		archive, err := os.ReadFile(filepath.Join(into, name))
		if err != nil {
			return err
		}
		fmt.Fprintf(&list, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return publish(filepath.Join(into, "cellar_"+version+"_SHA256SUMS"), list.Bytes())
}

func publish(path string, data []byte) error {
	if err := os.WriteFile(path+".part", data, 0o644); err != nil {
		return err
	}
	fmt.Println(path)
	return os.Rename(path+".part", path)
}
