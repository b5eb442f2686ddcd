//go:build linux

package chaos

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// disk is a small file system in memory, which is all that these tests ever fill.
type disk struct{ folder string }

// mountDisk returns nil if this user may not mount one.
func mountDisk(t *testing.T, folder string) *disk {
	must(t, os.Mkdir(folder, 0o700))
	if err := unix.Mount("cellar-chaos", folder, "tmpfs", 0, "size=384m"); err != nil {
		t.Logf("a limit on the size of files stands in for a full disk, since none can be mounted: %v", err)
		return nil
	}
	t.Cleanup(func() { must(t, unix.Unmount(folder, unix.MNT_DETACH)) })
	return &disk{folder}
}

// fill leaves no room for a process's writes until free is called.
func (r *rig) fill(pid int) (free func()) {
	if r.disk == nil {
		var before unix.Rlimit
		must(r.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
		must(r.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1, Max: before.Max}, nil))
		return func() { _ = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil) } // A broker does not survive it.
	}
	ballast, err := os.Create(filepath.Join(r.disk.folder, "ballast"))
	must(r.t, err)
	defer ballast.Close()
	for at, step := int64(0), int64(64<<20); step >= 4096; {
		if unix.Fallocate(int(ballast.Fd()), 0, at, step) == nil {
			at += step
		} else {
			step /= 2
		}
	}
	return func() { must(r.t, os.Remove(ballast.Name())) }
}

func (r *rig) fillLedgerDisk() {
	free := r.fill(r.bridge.Process.Pid)
	r.awaitWords(r.bridge, "waiting for the log")
	r.linger(time.Second)
	free()
}

// fillBrokerDisk waits until Kafka gives up, as it does when it cannot write.
func (r *rig) fillBrokerDisk() {
	broker := r.brokers[0]
	free := r.fill(broker.Pid())
	r.awaitWords(r.bridge, "waiting for the log")
	broker.Kill()
	free()
	must(r.t, broker.Start(r.t.Context()))
}
