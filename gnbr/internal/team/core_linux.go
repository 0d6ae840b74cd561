package team

import "syscall"

// offerCore lets any thread that is waiting for this core run now. On a busy machine two of a team
// can share a core, and one would otherwise spin away the time that the other needs.
func offerCore() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
