package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func packed(t *testing.T, pack func(io.Writer, string, []file) error, tree fs.FS, roots ...string) []byte {
	t.Helper()
	files, err := gather(tree, roots)
	must(t, err)
	var archive bytes.Buffer
	must(t, pack(&archive, "top", files))
	return archive.Bytes()
}

func TestArchivesDoNotDependOnTheCheckout(t *testing.T) {
	one := fstest.MapFS{"docs/a.md": {Data: []byte("a"), Mode: 0o600, ModTime: time.Now()}}
	other := fstest.MapFS{"docs/a.md": {Data: []byte("a"), Mode: 0o777}, "docs/.a.md.swp": {}}
	for name, pack := range map[string]func(io.Writer, string, []file) error{"tar": packTar, "zip": packZip} {
		if !bytes.Equal(packed(t, pack, one, "docs"), packed(t, pack, other, "docs")) {
			t.Errorf("two checkouts give different %s archives", name)
		}
	}
}

func TestZipHasWhatAnInstallationNeeds(t *testing.T) {
	data := packed(t, packZip, os.DirFS("../../.."), shipped...)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	for _, name := range []string{"LICENSE", "docs/guides/getting-started.md", "deploy/cellar.service", "deploy/alerts.yml", "schemas/cellar.schema.json"} {
		want, err := os.ReadFile(filepath.Join("../../..", name))
		must(t, err)
		if got, err := fs.ReadFile(archive, "top/"+name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is not as in the repository: %v", name, err)
		}
	}
}

func TestChecksumsCoverOneVersion(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"cellar_1.1_windows_amd64.zip", "cellar_1.1_linux_amd64.tar.gz.part", "cellar_1.10_linux_amd64.tar.gz", "cellar_1.1_SHA256SUMS"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("x"), 0o600))
	}
	must(t, writeChecksums(dir, "1.1"))
	got, err := os.ReadFile(filepath.Join(dir, "cellar_1.1_SHA256SUMS"))
	must(t, err)
	if want := fmt.Sprintf("%x  cellar_1.1_windows_amd64.zip\n", sha256.Sum256([]byte("x"))); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMistakesAreRefusedBeforeAnyBuild(t *testing.T) {
	for want, err := range map[string]error{
		"cannot name a release": run("1 -X main.x=y", t.TempDir(), []string{"linux/amd64"}),
		"is not a platform":     run("1", t.TempDir(), []string{"linux/amd64", "windows"}),
		"name a platform":       run("1", t.TempDir(), nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
