//go:build !linux

package bench

import "syscall"

// Only Linux can tie a child to its parent, or give a running process's peak memory.

func endsWithParent() *syscall.SysProcAttr { return nil }

func takePeakMemory(int) uint64 { return 0 }
