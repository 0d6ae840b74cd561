package team

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEveryJobRunsOnceAndNoWorkerIsShared(t *testing.T) {
	for size := 1; size <= 4; size++ {
		team := New(size)
		busy := make([]atomic.Bool, size)
		for n := range 40 {
			runs := make([]int, n)
			team.Do(n, func(worker, i int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d has two jobs", worker)
				}
				runs[i]++
				busy[worker].Store(false)
			})
			if !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
				t.Fatalf("size %d: the jobs ran %v times", size, runs)
			}
		}
		team.Close()
	}
}

func TestAStartedJobEndsBeforeItsWaitAndPanicsThere(t *testing.T) {
	done := false
	Start(func() { done = true })()
	var err error
	func() {
		defer Recover(&err)
		Start(func() { panic("broken") })()
	}()
	if failure, ok := errors.AsType[*PanicError](err); !done || !ok || failure.Value != "broken" {
		t.Errorf("done is %v, and the error %v", done, err)
	}
}
