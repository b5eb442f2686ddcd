package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The header of a database, as https://sqlite.org/fileformat.html has it.
const (
	magic       = "SQLite format 3\x00"
	headerBytes = 100
	// The two bytes at versionsAt are 1 with a rollback journal, and 2 with a write-ahead log.
	versionsAt = 18
)

// clockTick is more than the step of a file's modification time.
const clockTick = 20 * time.Millisecond

var errWriting = errors.New("the app keeps writing to it, or stopped in the middle of a commit and must be started again")

// image is a database as of one commit: its file, under the pages of its log.
type image struct {
	path   string
	file   *os.File
	info   fs.FileInfo
	header []byte
	log    wal
}

// openImage fails with errWriting unless the file is at rest.
func openImage(path string) (_ *image, err error) {
	m := &image{}
	// The journals lie beside the file itself, not beside a link to it.
	if m.path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	if info, err := os.Stat(m.path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	if m.file, err = os.Open(m.path); err != nil {
		return nil, err
	}
	if err := m.begin(); err != nil {
		m.file.Close()
		return nil, err
	}
	return m, nil
}

func (m *image) begin() (err error) {
	if m.info, m.header, err = m.changeMarker(); err != nil {
		return err
	}
	if !bytes.HasPrefix(m.header, []byte(magic)) {
		return errors.New("it is empty, encrypted or not a SQLite database")
	}
	if m.header[versionsAt] != 2 {
		return nil
	}
	// With a log, only the time shows a write, and it may not move for one that follows at once.
	if time.Since(m.info.ModTime()).Abs() < clockTick {
		return errWriting
	}
	m.log, err = readWAL(m.path + "-wal")
	return err
}

// changeMarker returns what changes with every write to the file, unless one is under way.
func (m *image) changeMarker() (fs.FileInfo, []byte, error) {
	info, err := m.file.Stat()
	if err != nil {
		return nil, nil, err
	}
	header := make([]byte, headerBytes) // It has a counter of commits.
	if _, err := m.file.ReadAt(header, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	// A journal begins with a zero until just before the file is written, and again afterwards.
	start, err := readStart(m.path+"-journal", 1)
	if err == nil && len(start) > 0 && start[0] != 0 {
		err = errWriting
	}
	return info, header, err
}

// close fails with errWriting if what was read may not be of one commit.
func (m *image) close() error {
	defer m.file.Close()
	info, header, err := m.changeMarker()
	if err != nil {
		return err
	}
	named, err := os.Stat(m.path)
	if err != nil || !os.SameFile(named, m.info) ||
		info.Size() != m.info.Size() || !info.ModTime().Equal(m.info.ModTime()) || !bytes.Equal(header, m.header) {
		return errWriting
	}
	return nil
}

// readStart returns up to n bytes of a file, and none if there is no such file.
func readStart(path string, n int64) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", filepath.Base(path), errors.Unwrap(err))
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, n))
}

// ReadAt reads within one page, as SQLite does.
func (m *image) ReadAt(into []byte, at int64) (n int, err error) {
	if page, logged := m.log.pageAt(at); logged {
		n = copy(into, page)
	} else {
		n, err = m.file.ReadAt(into, at)
	}
	if at == 0 && n > versionsAt+1 { // The image has no log of its own.
		into[versionsAt], into[versionsAt+1] = 1, 1
	}
	return n, err
}

// imageName is that of the one file in the image's file system.
const imageName = "image"

// Open implements [fs.FS].
func (m *image) Open(name string) (fs.File, error) {
	if name != imageName {
		return nil, fs.ErrNotExist
	}
	size := m.info.Size()
	if m.log.size > 0 {
		size = m.log.size
	}
	return imageFile{io.NewSectionReader(m, 0, size), m.info}, nil
}

// imageFile is an open image, and its own [fs.FileInfo].
type imageFile struct {
	*io.SectionReader
	fs.FileInfo
}

func (f imageFile) Size() int64                { return f.SectionReader.Size() }
func (f imageFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f imageFile) Close() error               { return nil }
