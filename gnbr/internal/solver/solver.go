// Package solver minimises F = βE_D + αE_W by Levenberg-Marquardt, and describes the
// posterior at the minimum.
//
// There is one loop, in this file. A space supplies its linear algebra, a hyper its
// objective and the updates of α and β, a schedule its damping, and a monitor its stop.
package solver

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

// Config describes one run. The caller has checked it and filled in its defaults.
type Config struct {
	Shape  network.Shape
	Start  []float64
	Frozen []bool

	Alpha, Beta float64 // the first values
	Adapt       bool    // re-estimate α and β after each step
	// FitNoise rescales α and β together at the end, so that β describes the residuals.
	FitNoise       bool
	NoisePerOutput bool
	KnownNoise     bool // Adapt leaves β at Beta
	// Groups gives the number of each weight's α; nil means that there is one. The weights
	// that leave one source must share a group.
	Groups      []int
	Centre      float64
	Elimination float64
	Hyperprior

	Epochs    int
	Tolerance float64
	Plain     bool // take the thesis's steps
	Refine    bool // refine the steps of one hidden layer from the first, for a run that will be cut short
	Endless   bool // never stop as settled
	// Bold starts GNBR from the α and β that the first weights suggest, not from Alpha and Beta.
	Bold    bool
	Threads int
	// Observe sees each epoch, from 0, and ends the run by returning false.
	Observe func(State) bool
}

// State is where a run stands. Its slices belong to the run until that ends.
type State struct {
	Epoch                          int
	Weights                        []float64
	ED, EW, Alpha, Beta, Gamma, Mu float64
}

// Reason says why a run ended.
type Reason int

// The reasons.
const (
	Converged Reason = iota
	MuLimit
	Stalled
	Collapsed
	Exact
	EpochLimit
	Interrupted
	Observed
)

// Result is a finished run.
type Result struct {
	State
	Reason         Reason
	Change         float64   // the last estimate of the relative change still to come
	Alphas, Gammas []float64 // for each group
	Noise          []float64 // the variance of each output's noise
	// The log evidence (Eq. 69) is the sum of these three.
	Likelihood, Penalty, Occam float64
	Posterior                  func() *Posterior
}

type run struct {
	*hyper
	space             space
	precision         kernel.Precision // of the last JᵀJ
	data              *Rows
	plainUntil        int // the first epoch that may leave the thesis's schedule
	epoch             int
	w, errors         []float64
	step, bend, spare []float64
	trial, outcome    []float64 // the weights being tried, and their errors
	mu                float64
	newton            bool // whether the next step uses the exact Hessian
}

// Run trains a network on rows.
func Run(ctx context.Context, rows *Rows, c Config) (Result, error) {
	t := team.New(c.Threads)
	defer t.Close()
	n, outputs := len(c.Start), c.Shape.Outputs()
	r := &run{
		hyper:   newHyper(&c, rows.Count),
		data:    rows,
		w:       slices.Clone(c.Start),
		mu:      muStart,
		step:    make([]float64, n),
		spare:   make([]float64, n),
		bend:    make([]float64, n),
		trial:   make([]float64, n),
		errors:  make([]float64, outputs),
		outcome: make([]float64, outputs),
	}
	if inRowSpace(&c, rows.Count) {
		r.space = newRowSpace(&c, rows, t)
	} else {
		space := newWeightSpace(&c, rows, t)
		defer space.close()
		r.space = space
	}
	r.linearise(kernel.Precision(r.Bold && rows.moderate && kernel.SingleIsFaster())) // a bold first step is mostly prior
	if !(r.objective(r.errors, r.w)+r.space.stiffest(r.hyper) < 1e200) {
		return Result{}, errors.New(
			"the errors overflow at the first weights; scale the data, or start from smaller weights",
		)
	}
	r.updateGamma()
	if r.Bold {
		r.assume(min(float64(n), 0.9*r.samples()))
		r.estimate(r.errors, r.w, false)
		r.mu = 0.01 * r.overall
	} else if r.Adapt && r.Alpha == 0 {
		r.plainUntil = warmUpEpochs
	}

	watch := monitor{tolerance: c.Tolerance}
	reason := r.loop(ctx, &watch)
	result := r.finish()
	result.Reason, result.Change = reason, watch.change
	c.Observe, c.Start = nil, nil // the posterior may keep c
	return result, nil
}

func (r *run) loop(ctx context.Context, watch *monitor) Reason {
	for {
		state := r.state()
		collapsed := r.Adapt && r.epoch > 0 && (r.reach() < minReach*min(1, state.ED) || state.Gamma < minGamma)
		switch {
		case r.Observe != nil && !r.Observe(state):
			return Observed
		case collapsed && !r.Bold:
			return Collapsed
		case r.epoch > 0 && state.ED <= minMeanSquare*r.samples():
			return Exact
		case watch.settled(state) && !r.Endless && !r.provisional():
			return Converged
		case r.epoch == r.Epochs:
			return EpochLimit
		case ctx.Err() != nil:
			return Interrupted
		}
		if collapsed {
			r.startAgain()
		}
		reason, moved := r.descend()
		if !moved && r.precision == kernel.Single {
			r.linearise(kernel.Double)
			r.mu = state.Mu
			reason, moved = r.descend()
		}
		switch {
		case moved:
			r.w, r.trial = r.trial, r.w
		case r.provisional(): // these weights are best for an objective that is about to change
			r.mu = state.Mu
		default:
			return reason
		}
		r.epoch++
		r.linearise(r.sufficient(watch))
		r.updateGamma()
		if r.Adapt {
			r.estimate(r.errors, r.w, r.epoch > r.sharedEpochs())
			r.limitBeta(r.hyper)
		}
	}
}

const (
	// Below either of these, the network has become a constant, and α may diverge.
	minReach, minGamma = 1e-14, 1e-8
	// warmUpEpochs of the thesis's steps follow a start from α = 0. Better steps would follow
	// the first estimates of α, which are far too high for small weights, all the way to zero.
	warmUpEpochs = 10
)

// sharedEpochs returns how long groups keep one α, so that none is switched off before the
// network has had a chance to use it.
func (r *run) sharedEpochs() int {
	const usual, refined = 10, 6 // which go about as far
	if r.refines() {
		return refined
	}
	return usual
}

// provisional reports whether α has yet to be estimated in its final form, and acted on.
func (r *run) provisional() bool {
	return r.Adapt && (r.epoch < 2 || len(r.alpha) > 1 && r.Alphas == nil && r.epoch <= r.sharedEpochs()+1)
}

// reach returns the sum of squares of the first layer's weights, each times its input's range.
func (r *run) reach() float64 {
	sum, inputs := 0.0, len(r.data.Low)
	for j := range r.Shape.Sizes[1] {
		for k, w := range r.w[j*inputs:][:inputs] {
			w *= r.data.High[k] - r.data.Low[k]
			sum += w * w
		}
	}
	return sum
}

// startAgain goes back to the first weights, with the thesis's α and β. A bold start shrinks
// the weights hard at first, which finds the better optima, but can flatten a network whose
// target has fine detail and no broad trend.
func (r *run) startAgain() {
	copy(r.w, r.Start)
	r.plainUntil = r.epoch + warmUpEpochs
	r.hyper, r.mu, r.newton, r.Bold = newHyper(r.Config, r.data.Count), muStart, false, false
	r.linearise(kernel.Double)
}

func (r *run) linearise(precision kernel.Precision) {
	r.precision = precision
	r.space.linearise(r.errors, r.w, r.hyper, precision)
}

// sufficient returns the precision for the next JᵀJ. Single precision serves while the error
// that it leaves in γ is under 0.1%, and well below the change from epoch to epoch. So it
// affects only the path: every run converges and ends in double.
func (r *run) sufficient(watch *monitor) kernel.Precision {
	if r.Plain || r.epoch == r.Epochs || !r.data.moderate || !kernel.SingleIsFaster() {
		return kernel.Double
	}
	rounding := r.space.rounding()
	return rounding < 0.1 && rounding < r.gamma()*min(1e-3, watch.recent[0]/5)
}

func (r *run) state() State {
	beta := r.beta[0]
	if r.NoisePerOutput { // the β of the mean noise variance
		beta = 0
		for _, b := range r.beta {
			beta += 1 / b
		}
		beta = float64(len(r.beta)) / beta
	}
	return State{r.epoch, r.w, floats.Sum(r.errors), floats.Sum(r.penalties(r.w)), r.overall, beta, r.gamma(), r.mu}
}

// updateGamma measures γ. Without a prior there is nothing to invert: every weight counts,
// except that GNBR's first γ must leave n − γ positive.
func (r *run) updateGamma() {
	if r.overall > 0 {
		r.measure()
		return
	}
	free := float64(len(r.w))
	for _, frozen := range r.Frozen {
		if frozen {
			free--
		}
	}
	if r.Adapt {
		r.assume(min(free, r.samples()/2))
	} else {
		r.assume(min(free, r.samples()))
	}
}

// measure sets γ, and returns the α and β that it measured with. If A is singular to rounding,
// those have a β low enough to be resolved.
func (r *run) measure() *hyper {
	if r.space.measure(r.hyper) {
		return r.hyper
	}
	lowered := *r.hyper
	lowered.beta = slices.Clone(r.beta)
	for r.limitBeta(&lowered); lowered.beta[0] > 0; floats.Scale(0.1, lowered.beta) {
		if r.space.measure(&lowered) {
			return &lowered
		}
	}
	panic("solver: the prior alone has no Cholesky factor")
}

func (r *run) limitBeta(h *hyper) {
	if excess := r.space.stiffest(h) / (maxCondition * h.overall); excess > 1 {
		floats.Scale(1/excess, h.beta)
	}
}

// finish describes the posterior at the last weights.
func (r *run) finish() Result {
	if r.precision == kernel.Single {
		r.linearise(kernel.Double)
	}
	result := Result{State: r.state()}
	proper := r.overall > 0
	if !proper { // the weakest prior that can be resolved gives the error bars of least squares
		r.setAlpha(max(r.space.stiffest(r.hyper)/maxCondition, 1e-100))
	}
	logDet := r.space.logDet(r.measure())
	if r.FitNoise || !proper {
		before := r.beta[0]
		r.estimateNoise(r.errors, 1)
		r.setAlpha(r.overall * r.beta[0] / before)
	}
	if proper {
		result.Gamma = r.gamma()
	}
	if proper && r.Elimination == 0 {
		for o, beta := range r.beta {
			result.Likelihood += -beta*r.errors[o] + (r.rows*math.Log(beta/math.Pi)+r.data.logWeights)/2
		}
		result.Penalty, result.Occam = -floats.Dot(r.alpha, r.penalties(r.w)), -logDet/2
	}
	for _, beta := range r.beta {
		result.Noise = append(result.Noise, 1/(2*beta))
	}
	result.Alphas, result.Gammas = r.alpha, r.gammas
	result.Posterior = sync.OnceValue(r.space.posterior(r.hyper))
	return result
}
