package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// File is a backup that has been checked from end to end.
type File struct {
	Manifest
	file *os.File
	// end is where the checksum begins.
	end   int64
	state sink.Batch
}

// Open reads a whole backup, and refuses one that is cut or altered.
func Open(ctx context.Context, path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	for _, check := range []func(context.Context) error{f.checkVersion, f.checkSum, f.checkItems} {
		if err := check(ctx); err != nil {
			file.Close()
			return nil, err
		}
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

func (f *File) checkVersion(context.Context) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: name one that `cellar backup` wrote", f.file.Name())
	}
	f.end = info.Size() - sha256.Size
	start, err := io.ReadAll(io.NewSectionReader(f.file, 0, 32))
	if err != nil || bytes.HasPrefix(start, []byte(firstLine)) {
		return err
	}
	line, _, _ := strings.Cut(string(start), "\n")
	if number, ours := strings.CutPrefix(line, magic); ours {
		if found, _ := strconv.Atoi(number); found > version {
			return fmt.Errorf("%s has format version %d, and this release knows only version %d: upgrade cellar", f.file.Name(), found, version)
		}
	}
	return fmt.Errorf("%s is not a backup: name a file that `cellar backup` wrote", f.file.Name())
}

func (f *File) checkSum(context.Context) error {
	if f.end < int64(len(firstLine)) {
		return f.damaged(errors.New("it is cut short"))
	}
	sum, stored := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(sum, io.NewSectionReader(f.file, 0, f.end)); err != nil {
		return err
	}
	if _, err := f.file.ReadAt(stored, f.end); err != nil {
		return err
	}
	if !bytes.Equal(sum.Sum(nil), stored) {
		return f.damaged(errors.New("its checksum does not hold, so it was cut or altered"))
	}
	return nil
}

// checkItems follows the chain, and keeps the state and the manifest.
func (f *File) checkItems(ctx context.Context) error {
	var head ledger.Head
	site, ended := "", false
	err := f.items(ctx, func(it item) error {
		switch {
		case ended:
			return fmt.Errorf("%w: it goes on after its manifest", errMalformed)
		case it.tag == tagEntry:
			f.state.Entries = append(f.state.Entries, sink.Entry{Key: it.key, Value: it.value})
		case it.tag == tagOutcome:
			f.state.Outcomes = append(f.state.Outcomes, sink.Outcome{Key: it.key, Body: it.value})
		case it.tag == tagEvent:
			event, err := head.Follow(it.value)
			site = event.Site
			return err
		case it.tag == tagManifest:
			ended = true
			return json.Unmarshal(it.value, &f.Manifest)
		default:
			return fmt.Errorf("%w: an item has the tag %q", errMalformed, it.tag)
		}
		return nil
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return f.damaged(err)
	case head.Seq == 0 || head.Seq != f.Head.Seq || head.Hash != f.Head.Hash || site != f.Site:
		return f.damaged(errors.New("its events are not those that its manifest names"))
	}
	return nil
}

func (f *File) items(ctx context.Context, each func(item) error) error {
	start := int64(len(firstLine))
	return decode(io.NewSectionReader(f.file, start, f.end-start), func(it item) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return each(it)
	})
}

// damaged does not wrap its cause, which callers would take for damage to the log.
func (f *File) damaged(cause error) error {
	return fmt.Errorf("the backup %s is damaged: %s; copy it again, or use another", f.file.Name(), cause.Error())
}
