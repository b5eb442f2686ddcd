package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
)

// Versions is a folder of numbered files. To commit is to create the next one,
// which only one writer can.
type Versions struct {
	Store  Store
	Folder string
	// Format makes a file's name from its number, and Pattern finds the number again.
	Format  string
	Pattern *regexp.Regexp

	// newest and data are the last version seen, unless data is nil.
	newest int64
	data   []byte
	proven bool
}

// Location returns where a version is, or would be.
func (v *Versions) Location(version int64) string {
	return v.Folder + "/" + fmt.Sprintf(v.Format, version)
}

// Read returns a version's content.
func (v *Versions) Read(ctx context.Context, version int64) ([]byte, error) {
	return v.Store.Read(ctx, v.Location(version))
}

// Newest returns the highest version and its content, or -1 if there is none.
// It lists the folder only if someone else has changed it since the last call.
func (v *Versions) Newest(ctx context.Context) (int64, []byte, error) {
	if v.data != nil {
		if _, err := v.Read(ctx, v.newest+1); errors.Is(err, fs.ErrNotExist) {
			if data, err := v.Read(ctx, v.newest); err == nil {
				return v.newest, data, nil
			}
		}
	}
	names, err := v.Store.List(ctx, v.Folder)
	if err != nil {
		return 0, nil, err
	}
	v.newest, v.data = -1, nil
	for _, name := range names {
		if match := v.Pattern.FindStringSubmatch(name); match != nil {
			version, _ := strconv.ParseInt(match[1], 10, 64)
			v.newest = max(v.newest, version)
		}
	}
	if v.newest >= 0 {
		v.data, err = v.Read(ctx, v.newest)
	}
	return v.newest, v.data, err
}

// Create commits a version, or fails with fs.ErrExist if another writer has.
func (v *Versions) Create(ctx context.Context, version int64, data []byte) error {
	if err := v.prove(ctx); err != nil {
		return err
	}
	if err := v.Store.Create(ctx, v.Location(version), data); err != nil {
		return err
	}
	v.newest, v.data = version, data
	return nil
}

// prove refuses storage that ignores the condition on a write, as some S3
// lookalikes do without a word. It offers a version its own bytes, so that no
// harm is done if they are taken.
func (v *Versions) prove(ctx context.Context) error {
	if v.proven || v.data == nil {
		return nil
	}
	err := v.Store.Create(ctx, v.Location(v.newest), v.data)
	v.proven = errors.Is(err, fs.ErrExist)
	if v.proven {
		return nil
	}
	if err == nil {
		return errors.New("the storage let a commit be overwritten, so two writers could lose rows: use storage that has conditional writes (If-None-Match)")
	}
	return err
}
