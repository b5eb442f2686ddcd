//go:build unix

package servers

import (
	"os/exec"
	"syscall"
)

// adopt makes cmd run under the account. A nil account is the current user.
func (a *account) adopt(cmd *exec.Cmd) {
	if a != nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}}
	}
}
