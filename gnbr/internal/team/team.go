// Package team shares very short jobs among cores.
//
// An epoch lasts from microseconds up, and waking a sleeping thread takes tens of them.
// So a team's workers spin briefly between jobs, and the caller never waits for a
// worker that has not yet taken one.
package team

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// spinLimit is how long an idle worker stays awake. It outlasts the serial part of most epochs.
	spinLimit = time.Millisecond
	// After politeAfter, an idle worker offers its core to other threads. Jobs that follow each other come sooner.
	politeAfter = 20 * time.Microsecond
	// spinsBeforeYield is a few microseconds, after which a wait lets other goroutines and threads use the core.
	spinsBeforeYield = 1 << 14
)

// Team is the calling goroutine and its workers. Only that goroutine may use it.
type Team struct {
	size    int
	current atomic.Pointer[batch]
	wake    chan struct{}
	closed  atomic.Bool
}

type batch struct {
	job        func(worker, i int)
	n          int64
	next, done atomic.Int64
	panicked   atomic.Pointer[error]
}

// New returns a team of the given size. Its workers start with its first shared batch.
func New(size int) *Team { return &Team{size: max(size, 1)} }

// Solo has no workers, so any goroutine may use it.
var Solo = New(1)

// Size returns the number of workers, the caller included.
func (t *Team) Size() int { return t.size }

// Do calls job for each i below n, and returns when all are done. Jobs that run at the
// same time have different worker numbers, all below Size. If a job panics, so does Do,
// in the caller, where [Recover] can catch it.
func (t *Team) Do(n int, job func(worker, i int)) {
	if t.size == 1 || n == 1 {
		for i := range n {
			job(0, i)
		}
		return
	}
	if t.wake == nil {
		t.wake = make(chan struct{}, t.size-1)
		for worker := 1; worker < t.size; worker++ {
			go t.serve(worker)
		}
	}
	b := &batch{job: job, n: int64(n)}
	t.current.Store(b)
	for range min(n, t.size) - 1 {
		select {
		case t.wake <- struct{}{}:
		default:
		}
	}
	b.work(0)
	Await(&b.done, b.n)
	if err := b.panicked.Load(); err != nil {
		panic(*err)
	}
}

// Await spins until a counter that running jobs raise is at least n, and returns its value.
// Jobs start in order, so one may wait for those before it.
func Await(counter *atomic.Int64, n int64) int64 {
	for spins := 0; ; spins++ {
		value := counter.Load()
		if value >= n {
			return value
		}
		if spins > spinsBeforeYield {
			runtime.Gosched()
			offerCore()
		}
	}
}

func (b *batch) work(worker int) {
	for i := b.next.Add(1); i <= b.n; i = b.next.Add(1) {
		if err := b.run(worker, int(i-1)); err != nil {
			b.fail(err)
		}
		b.done.Add(1)
	}
}

func (b *batch) run(worker, i int) (err error) {
	defer Recover(&err)
	b.job(worker, i)
	return nil
}

func (b *batch) fail(err error) { b.panicked.CompareAndSwap(nil, &err) }

func (t *Team) serve(worker int) {
	var last *batch
	for range t.wake {
		for idle := time.Now(); time.Since(idle) < spinLimit && !t.closed.Load(); {
			b := t.current.Load()
			if b != last {
				b.work(worker)
				last, idle = b, time.Now()
			} else if time.Since(idle) > politeAfter {
				offerCore()
			}
		}
	}
}

// Close ends the workers.
func (t *Team) Close() {
	if t.wake != nil && !t.closed.Swap(true) {
		close(t.wake)
	}
}
