//go:build !linux

package servers

import (
	"os/exec"
	"syscall"
)

// dieWithParent has no equivalent here. The child stays in this process group,
// so that at least Ctrl-C reaches it.
func dieWithParent(*exec.Cmd, syscall.Signal) {}
