package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// disk needs a file system with hard links: linking is the one portable way to
// publish a finished file only if its name is free.
type disk struct{}

func (disk) Read(_ context.Context, location string) ([]byte, error) {
	return os.ReadFile(path(location))
}

func (disk) Create(_ context.Context, location string, data []byte) error {
	return publish(path(location), data, os.Link)
}

func (disk) Replace(_ context.Context, location string, data []byte) error {
	return publish(path(location), data, os.Rename)
}

func (disk) List(_ context.Context, folder string) ([]string, error) {
	entries, err := os.ReadDir(path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// path also takes Hadoop's file:/path, which other engines write into a table.
func path(location string) string {
	name := strings.TrimPrefix(strings.TrimPrefix(location, "file:"), "//")
	if drive := strings.TrimPrefix(name, "/"); filepath.VolumeName(drive) != "" {
		name = drive
	}
	return filepath.FromSlash(name)
}

// publish writes a draft, which readers ignore for its leading dot, and then names it.
func publish(name string, data []byte, give func(draft, name string) error) error {
	folder := filepath.Dir(name)
	if err := makeFolder(folder); err != nil {
		return err
	}
	draft, err := os.Create(filepath.Join(folder, "."+rand.Text()+".tmp"))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := give(draft.Name(), name); err != nil {
		return err
	}
	return syncFolder(folder)
}

// makeFolder is os.MkdirAll that survives a power cut.
func makeFolder(folder string) error {
	parent := filepath.Dir(folder)
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) || parent == folder {
		return err
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return syncFolder(parent)
}

func syncFolder(folder string) error {
	if runtime.GOOS == "windows" {
		return nil // It has no such call.
	}
	f, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
