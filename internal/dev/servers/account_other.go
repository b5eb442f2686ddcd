//go:build !unix

package servers

import "os/exec"

// adopt has nothing to do where there is no root to step down from.
func (*account) adopt(*exec.Cmd) {}
