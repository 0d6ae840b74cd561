package solver

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The thesis's schedule for μ.
const (
	muStart, muFactor = 0.005, 10
	muMin             = 1e-20
	// MuMax is the damping past which the thesis tries no step.
	MuMax = 1e10
)

// The default schedule. Bolder values waste factorisations on steps that fail, and more timid ones add epochs.
const (
	steepestCut = 0.2 // the least that μ is multiplied by after a good step
	// A step that fails is cut to shortStep of its length, and μ is raised by shortRaise.
	shortStep, shortRaise = 0.3, 1.5
	// As multiples of α: the least μ, and the least after a step has failed.
	leastDamping, leastAfterFailure = 1e-4, 0.3
)

// Fractions of F.
const (
	invisible  = 1e-13 // a fall that rounding would hide
	negligible = 1e-9  // a fall that is no loss if it cannot be had
)

// descend leaves weights with a lower F in r.trial, or says why there are none.
//
// The thesis takes Gauss-Newton steps and moves μ by factors of ten. The default schedule
// reaches the same minima in a quarter of the epochs, by three changes:
//
//   - It uses the exact Hessian whenever that predicted the last step better (Dennis, Gay
//     and Welsch, 1981). With noisy targets Gauss-Newton converges only linearly.
//   - It follows a curved valley, by projecting the step or else by bending one that disappoints
//     (Transtrum and Sethna, 2012).
//   - It moves μ smoothly, by how well the step was predicted (Nielsen, 1999).
//
// It may then refine the step.
func (r *run) descend() (Reason, bool) {
	plain := r.plain()
	before, promised := r.objective(r.errors, r.w), 0.0
	for raise := 2.0; r.mu <= MuMax || !plain && r.mu < math.MaxFloat64; raise *= 2 {
		model, ok := r.space.step(r.step, r.hyper, r.mu, r.newton)
		fall := model.fall(r.newton)
		if ok && !plain && fall < invisible*before {
			break
		}
		gain := 0.0
		if ok {
			promised = max(promised, fall)
			gain = r.try(before, fall)
		}
		if plain {
			if gain > 0 {
				r.mu = max(r.mu/muFactor, muMin)
				return 0, true
			}
			r.mu *= muFactor
			continue
		}
		r.newton = ok && math.Abs(model.fall(true)-gain) < math.Abs(model.fall(false)-gain)
		if gain > 0 {
			surprise := 2*gain/fall - 1
			r.mu = max(r.mu*max(steepestCut, 1-surprise*surprise*surprise), leastDamping*r.overall, muMin)
			if r.refines() {
				r.refine(before)
			}
			return 0, true
		}
		r.mu = max(r.mu*raise, leastAfterFailure*r.overall)
	}
	switch {
	case promised > negligible*before:
		return Stalled, false
	case r.Plain:
		return MuLimit, false
	}
	return Converged, false
}

// plain reports whether this epoch takes the thesis's step.
func (r *run) plain() bool { return r.Plain || r.epoch < r.plainUntil }

// try sets r.trial to the end of the step, projected or else bent if that is better, and returns how
// far F falls there. If it still rises, try goes only part of the way, which saves a factorisation.
func (r *run) try(before, fall float64) float64 {
	if space, ok := r.projects(); ok {
		return r.tryProjected(space, before)
	}
	gain := before - r.value(floats.AddTo(r.trial, r.w, r.step))
	if r.plain() || !(gain < fall/2) {
		return gain
	}
	r.space.bend(r.bend, r.hyper)
	improve := func(part float64) {
		floats.AddScaledTo(r.spare, r.w, part, r.step)
		floats.AddScaled(r.spare, part*part, r.bend)
		if better := before - r.value(r.spare); better > gain {
			r.trial, r.spare, gain = r.spare, r.trial, better
		}
	}
	if floats.Dot(r.bend, r.bend) < 4*floats.Dot(r.step, r.step) { // beyond this, the expansion means nothing
		improve(1)
	}
	if gain <= 0 && !r.refines() { // refining needs a matrix that is damped enough
		improve(shortStep)
		r.dampAfterShortening()
	}
	return gain
}

func (r *run) dampAfterShortening() { r.mu = max(r.mu*shortRaise, leastAfterFailure*r.overall) }

// value returns F at w.
func (r *run) value(w []float64) float64 {
	r.space.errors(r.outcome, w)
	return r.objective(r.outcome, w)
}
