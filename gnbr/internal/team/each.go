package team

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Threads returns the number of cores to use under a limit, where 0 is no limit.
func Threads(limit int) int { return cmp.Or(limit, runtime.GOMAXPROCS(0)) }

// Each calls job for every i below n, up to threads at a time, and returns the results in order.
// It is for jobs of a millisecond or more. If jobs fail or panic, it returns the error of the lowest i.
func Each[T any](n, threads int, job func(i int) (T, error)) ([]T, error) {
	results, errs := make([]T, n), make([]error, n)
	var group errgroup.Group
	group.SetLimit(Threads(threads))
	for i := range n {
		group.Go(func() error {
			defer Recover(&errs[i])
			results[i], errs[i] = job(i)
			return nil
		})
	}
	_ = group.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return results, nil
}

// Start runs job beside the caller, and returns a function that waits for it. If job panics, so does that.
func Start(job func()) (wait func()) {
	var group errgroup.Group
	group.Go(func() (err error) {
		defer Recover(&err)
		job()
		return nil
	})
	return func() {
		if err := group.Wait(); err != nil {
			panic(err)
		}
	}
}

// PanicError is a panic that was turned into an error.
type PanicError struct {
	Value any    // what was passed to panic
	Stack string // of the goroutine that panicked
}

// Error gives the value and the stack.
func (e *PanicError) Error() string { return fmt.Sprintf("a job panicked: %v\n%s", e.Value, e.Stack) }

// Recover turns a panic into a [*PanicError] in err. It must be deferred.
func Recover(err *error) {
	switch value := recover().(type) {
	case nil:
	case *PanicError:
		*err = value
	default:
		*err = &PanicError{value, string(debug.Stack())}
	}
}
