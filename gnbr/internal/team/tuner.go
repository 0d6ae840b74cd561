package team

import "time"

// Tuner finds by trial whether a job that is repeated runs faster on a team or alone. That cannot
// be settled beforehand for a job that passes much data between cores: on one virtual machine, the
// trip took 80 ns at some moments and 360 ns at others. The job's result must not depend on the choice.
type Tuner struct {
	alone, shared timings
	current       *timings
	start         time.Time
	jobs          int
}

// timings holds the last two. The lesser counts, since the first job after a change finds its data
// in the wrong cache. Both start at zero, so each way is tried twice at first.
type timings [2]time.Duration

func (t timings) best() time.Duration { return min(t[0], t[1]) }

// retryPeriod is the number of jobs in which the slower way gets two.
const retryPeriod = 48

// Start starts the clock for a job, and returns the team to run it on: t, or Solo.
func (u *Tuner) Start(t *Team) *Team {
	if t.size == 1 {
		u.current = nil
		return t
	}
	share := u.shared.best() < u.alone.best()
	if u.jobs%retryPeriod >= retryPeriod-len(u.alone) {
		share = !share
	}
	u.start = time.Now()
	if share {
		u.current = &u.shared
		return t
	}
	u.current = &u.alone
	return Solo
}

// Stop records the time of the job. One that ended early should be left unstopped.
func (u *Tuner) Stop() {
	if u.current != nil {
		u.record(time.Since(u.start))
	}
}

func (u *Tuner) record(elapsed time.Duration) {
	*u.current = timings{u.current[1], elapsed}
	u.jobs++
}
