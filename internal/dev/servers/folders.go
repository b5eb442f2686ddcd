package servers

import (
	"os"
	"path/filepath"
)

func isRoot() bool { return os.Geteuid() == 0 }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// openToAll reports whether any user may enter dir, or could once it was made.
func openToAll(dir string) bool {
	for {
		if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o001 == 0 {
			return false
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return true
		}
		dir = parent
	}
}

// tempFolder makes a server's folder and gives it to owner, if there is one.
func tempFolder(name string, owner *account) (string, error) {
	base := os.TempDir()
	if owner != nil && !openToAll(base) {
		base = "/tmp"
	}
	dir, err := os.MkdirTemp(base, "cellar-"+name+"-")
	if err != nil || owner == nil {
		return dir, err
	}
	return dir, os.Chown(dir, owner.uid, owner.gid)
}
