package controlplane

import "syscall"

// tiedToParent has the kernel kill the child when its parent dies. A process group of its own keeps Ctrl-C
// from reaching it before the parent has seen it.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
