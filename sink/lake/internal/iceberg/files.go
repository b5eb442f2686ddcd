package iceberg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"sync"

	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/cellarledger/cellarledger/sink/lake/internal/store"
)

// files lets iceberg-go use a store. It serves for one commit, whose context it
// holds because iceberg-go's calls have none.
type files struct {
	ctx   context.Context
	store store.Store
}

// registerS3 is the only way to learn of the credentials that a REST catalog
// hands out. A program that has registered its own S3 keeps that.
var registerS3 = sync.OnceFunc(func() {
	for _, scheme := range []string{"s3", "s3a"} {
		if !slices.Contains(iceio.GetRegisteredSchemes(), scheme) {
			iceio.Register(scheme, func(ctx context.Context, location *url.URL, properties map[string]string) (iceio.IO, error) {
				return openFiles(ctx, location.String(), properties)
			})
		}
	}
})

func openFiles(ctx context.Context, location string, properties map[string]string) (files, error) {
	s, err := store.Open(ctx, location, properties)
	return files{ctx, s}, err
}

// writableFiles returns a table's storage, but never iceberg-go's own for local
// disks, which does not sync. Nor for other schemes, where ours says what to do.
func writableFiles(ctx context.Context, t *table.Table) (iceio.WriteFileIO, error) {
	if err := checkLocation(t.Location()); err != nil {
		return nil, err
	}
	found, err := t.FS(ctx)
	if _, local := found.(iceio.LocalFS); local || errors.Is(err, iceio.ErrIOSchemeNotFound) {
		return openFiles(ctx, t.Location(), nil)
	}
	if writable, ok := found.(iceio.WriteFileIO); ok || err != nil {
		return writable, err
	}
	return nil, fmt.Errorf("%s cannot be written", t.Location())
}

// checkLocation refuses what iceberg-go would escape in the names of manifests,
// and other readers would not unescape.
func checkLocation(location string) error {
	if parsed, err := url.Parse(location); err != nil || parsed.String() != location || parsed.RawQuery+parsed.Fragment != "" {
		return fmt.Errorf("%s cannot hold an Iceberg table: choose a path without spaces, accents, ? # or %%", location)
	}
	return nil
}

func (f files) Open(name string) (iceio.File, error) {
	data, err := f.store.Read(f.ctx, name)
	if err != nil {
		return nil, err
	}
	return openFile{bytes.NewReader(data)}, nil
}

func (f files) Create(name string) (iceio.FileWriter, error) {
	return &newFile{save: func(data []byte) error { return f.WriteFile(name, data) }}, nil
}

func (f files) WriteFile(name string, data []byte) error { return f.store.Create(f.ctx, name, data) }

// Remove leaves the file to the table's upkeep, so that the writer needs no right to delete.
func (files) Remove(string) error { return nil }

type openFile struct{ *bytes.Reader }

func (openFile) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (openFile) Close() error               { return nil }

// newFile is saved when it is first closed.
type newFile struct {
	bytes.Buffer
	save func([]byte) error
	once sync.Once
	err  error
}

func (f *newFile) Close() error {
	f.once.Do(func() { f.err = f.save(f.Bytes()) })
	return f.err
}
