package solver

import (
	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

// A space solves the damped normal equations, in whichever of their two forms is smaller.
// With B the diagonal of βs and Λ the diagonal of the prior, the matrix is A = JᵀBJ + Λ,
// which is half of the thesis's H.
type space interface {
	// errors sets dst to each output's squared error at w.
	errors(dst, w []float64)
	// linearise does the same, and makes w the point that the other methods work at.
	// It may use single precision if that is given.
	linearise(dst, w []float64, h *hyper, precision kernel.Precision)
	// measure shares out γ among h's groups and outputs (Eq. 71). It fails if A has no Cholesky factor.
	measure(h *hyper) (ok bool)
	// logDet returns log det(Λ⁻¹A), straight after a measure.
	logDet(h *hyper) float64
	// step sets dst to the step that minimises a quadratic model of F with the damping mu
	// (Eq. 51). With newton, the model has the exact Hessian, where the space knows it.
	// It fails if the damped matrix has no Cholesky factor.
	step(dst []float64, h *hyper, mu float64, newton bool) (p prediction, ok bool)
	// bend sets dst to the correction to the last step that makes up for the residuals not
	// being linear along it. The last call of errors must have been at that step's end.
	bend(dst []float64, h *hyper)
	// subtractGradient subtracts JᵀBe from dst, at the weights of the last call of errors.
	subtractGradient(dst []float64, h *hyper)
	// divide replaces x with its product with the inverse of the last step's matrix.
	divide(x []float64, h *hyper)
	// rounding estimates the relative error that single precision would have left in A, in its
	// worst direction, at the last measure.
	rounding() float64
	// stiffest returns the largest diagonal element of the matrix that B contributes to.
	stiffest(h *hyper) float64
	// posterior returns a function that builds the posterior at this point.
	posterior(h *hyper) func() *Posterior
}

// prediction is the fall in F that a step should bring.
type prediction struct {
	gaussNewton float64
	curvature   float64 // how much less the exact Hessian predicts
}

func (p prediction) fall(newton bool) float64 {
	if newton {
		return p.gaussNewton - p.curvature
	}
	return p.gaussNewton
}

// inRowSpace reports whether the n × n form is the one to use. It lacks the exact Hessian,
// so it needs more epochs, and pays only once n is well below N.
func inRowSpace(c *Config, rows int) bool {
	return 4*c.Shape.Weights() > 5*rows*c.Shape.Outputs() && c.Frozen == nil && c.Elimination == 0
}

// inverter computes the inverse of a Cholesky factor, a strip at a time, on a team.
type inverter struct {
	team   *team.Team
	factor *kernel.Cholesky
	n      int
	strips []kernel.Matrix // one for each worker
	whole  kernel.Matrix
}

func newInverter(t *team.Team, n int) *inverter {
	const smallest = 96 // below this, sharing costs more than it saves
	if n < smallest {
		t = team.New(1)
	}
	v := &inverter{team: t, factor: kernel.NewCholesky(n), n: n}
	v.factor.Share(t)
	for range t.Size() {
		v.strips = append(v.strips, kernel.NewMatrix(kernel.Pad(n), kernel.StripWidth))
	}
	return v
}

// diagonal sets dst to the diagonal of the inverse of the factorised matrix.
func (v *inverter) diagonal(dst []float64) {
	v.team.Do(v.factor.Strips(), func(worker, strip int) { v.factor.InverseStrip(strip, v.strips[worker], dst) })
}

// inverse does the same, and sets the upper triangle of full, padded to whole lanes, to that of the inverse.
func (v *inverter) inverse(full kernel.Matrix, dst []float64) {
	side := kernel.Pad(v.n)
	if v.whole.Data == nil {
		v.whole = kernel.NewMatrix(side, side)
	}
	v.team.Do(v.factor.Strips(), func(_, strip int) {
		v.factor.InverseStrip(strip, v.whole.View(0, strip*kernel.StripWidth, side, 0), dst)
	})
	const band = 48
	v.team.Do((side+band-1)/band, func(_, i int) { // the factor's inverse is zero above row from in these columns
		from := i * band
		cols := min(band, side-from)
		kernel.TMul(full.View(0, from, from+cols, cols), kernel.Set,
			v.whole.View(from, 0, side-from, from+cols), v.whole.View(from, from, side-from, cols))
	})
}

// Memory returns about how many bytes a run needs, apart from its rows.
func Memory(c Config, rows int) float64 {
	weights, samples := float64(c.Shape.Weights()), float64(rows*c.Shape.Outputs())
	words := 20 * weights
	if !inRowSpace(&c, rows) {
		return 8 * (words + (7+separateSums(c))*weights*weights + float64(c.Threads*blockRows)*weights)
	}
	reduced := float64(reducedShape(c.Shape, rows).Weights())
	return 8 * (words + 8*samples*samples + 3*samples*reduced + float64(rows*c.Shape.Inputs()))
}

func separateSums(c Config) float64 {
	if c.NoisePerOutput && c.Shape.Layers() != 2 {
		return 3 * float64(c.Shape.Outputs())
	}
	return 0
}

// reducedShape returns shape with at most the given number of inputs.
func reducedShape(shape network.Shape, inputs int) network.Shape {
	shape.Sizes = append([]int{min(shape.Inputs(), inputs)}, shape.Sizes[1:]...)
	return shape
}
