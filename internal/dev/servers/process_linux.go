package servers

import (
	"os/exec"
	"syscall"
)

// dieWithParent has the kernel send signal to the child when this process ends.
// The child also leaves the process group, so that Ctrl-C reaches only the
// parent, which can then shut things down in order.
func dieWithParent(cmd *exec.Cmd, signal syscall.Signal) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = signal
	cmd.SysProcAttr.Setpgid = true
}
