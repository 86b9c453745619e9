//go:build !linux

package controlplane

import "syscall"

// tiedToParent leaves the child in its parent's process group, where at least the terminal's signals reach it.
func tiedToParent() *syscall.SysProcAttr { return nil }
