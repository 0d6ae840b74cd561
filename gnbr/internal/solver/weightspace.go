package solver

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

// weightSpace solves the N × N form.
type weightSpace struct {
	*Config
	*inverter
	*sweeper

	// steady says that gram is the same at every point, as a linear model's mostly is.
	steady    bool
	precision kernel.Precision // of gram
	mix       []float64        // β/β₁ in gram and gradient; nil if they are out of date
	gram      kernel.Matrix
	gradient  []float64
	slope     []float64
	balance   []float64 // −JᵀB times the residuals that the linear model expects after the last step
	diagonals []float64
	inflation float64 // the sum of the weights' variance inflation factors
	// The inverse of A and one output's part of gram, for sharing γ among outputs.
	covariance, part kernel.Matrix
	outputFactor     *kernel.Cholesky // for project
}

func newWeightSpace(c *Config, rows *Rows, t *team.Team) *weightSpace {
	n := c.Shape.Weights()
	return &weightSpace{
		Config: c, inverter: newInverter(t, n), sweeper: newSweeper(c, rows, t), gram: kernel.NewMatrix(n, n),
		steady:   c.Shape.Layers() == 1 && !c.NoisePerOutput && (rows.Loss == nil || rows.Loss.Steady()),
		gradient: make([]float64, n), slope: make([]float64, n), balance: make([]float64, n), diagonals: make([]float64, n),
	}
}

func (s *weightSpace) linearise(dst, w []float64, h *hyper, precision kernel.Precision) {
	if s.steady && s.mix != nil && (s.precision == kernel.Double || precision == kernel.Single) {
		s.slide(dst, w)
		return
	}
	s.sum(dst, w, h.mix(), precision)
	s.mix, s.precision = nil, precision
}

// slide is linearise for a steady gram, which it keeps.
func (s *weightSpace) slide(dst, w []float64) {
	s.errors(dst, w)
	clear(s.gradient)
	s.subtractPull(s.gradient, s.mix, s.trial)
	floats.Scale(-1, s.gradient)
	s.at, s.trial = s.trial, s.at
}

// assemble brings gram and gradient up to date with the point and the ratios of the βs.
func (s *weightSpace) assemble(h *hyper) {
	if mix := h.mix(); !slices.Equal(mix, s.mix) {
		s.mix = slices.Clone(mix)
		s.normal.Gram(s.gram, s.sums, s.at.layers, mix)
		s.normal.Gradient(s.gradient, s.sums, s.at.layers, mix)
		s.freeze(s.gram, 0)
	}
}

// freeze cuts the frozen weights out of the upper triangle of m, leaving them the given diagonal.
func (s *weightSpace) freeze(m kernel.Matrix, diagonal float64) {
	for i, frozen := range s.Frozen {
		if frozen {
			clear(m.Row(i)[i:])
			for k := range i {
				m.Row(k)[i] = 0
			}
			m.Row(i)[i] = diagonal
		}
	}
}

// rounding takes each element's error to be random, and in proportion to its row and its
// column. The errors of different blocks average out.
func (s *weightSpace) rounding() float64 {
	return 3e-8 * s.inflation / math.Sqrt(float64(s.blocks))
}

func (s *weightSpace) stiffest(h *hyper) float64 {
	s.assemble(h)
	largest := 0.0
	for i := range s.n {
		largest = max(largest, s.gram.Row(i)[i])
	}
	return h.beta[0] * largest
}

func (s *weightSpace) measure(h *hyper) bool {
	s.assemble(h)
	prior := h.prior(s.at.w)
	s.factor.Load(h.beta[0], s.gram, prior)
	if !s.factor.Factor() {
		return false
	}
	if s.NoisePerOutput {
		s.shareAmongOutputs(h)
	} else {
		s.diagonal(s.diagonals)
	}
	clear(h.gammas)
	s.inflation = 0
	for i, a := range prior {
		s.inflation += h.beta[0] * s.gram.Row(i)[i] * s.diagonals[i]
		h.gammas[h.group(i)] += max(0, 1-a*s.diagonals[i])
	}
	return true
}

func (s *weightSpace) logDet(h *hyper) float64 {
	return s.factor.LogDet() - h.logPrior(h.prior(s.at.w))
}

// shareAmongOutputs sets each output's share of γ, which is tr(A⁻¹βₒJₒᵀJₒ).
func (s *weightSpace) shareAmongOutputs(h *hyper) {
	if s.part.Data == nil {
		s.covariance, s.part = kernel.NewMatrix(kernel.Pad(s.n), kernel.Pad(s.n)), kernel.NewMatrix(s.n, s.n)
	}
	s.inverse(s.covariance, s.diagonals)
	for o := range h.used {
		only := make([]float64, len(h.beta))
		only[o] = h.beta[o]
		s.normal.Gram(s.part, s.sums, s.at.layers, only)
		s.freeze(s.part, 0)
		h.used[o] = 0
		for i := range s.n {
			a, b := s.part.Row(i)[i:], s.covariance.Row(i)[i:s.n]
			h.used[o] += 2*floats.Dot(a, b) - a[0]*b[0]
		}
	}
}

func (s *weightSpace) step(dst []float64, h *hyper, mu float64, newton bool) (prediction, bool) {
	s.assemble(h)
	for i, a := range h.prior(s.at.w) {
		s.diagonals[i] = a + mu
		s.slope[i] = -(h.beta[0]*s.gradient[i] + a*(s.at.w[i]-s.Centre))
	}
	a := s.factor.Load(h.beta[0], s.gram, s.diagonals)
	curved, exact := s.normal.(network.Curved)
	if newton && exact {
		curved.AddCurvature(a, s.sums, s.mix, h.beta[0])
	}
	if s.freeze(a, 1); !s.factor.Factor() {
		return prediction{}, false
	}
	copy(dst, s.slope)
	s.divide(dst, h)
	p := prediction{gaussNewton: floats.Dot(dst, s.slope) + mu*floats.Dot(dst, dst)}
	clear(s.balance)
	if exact && !s.Plain {
		curved.MulCurvature(s.balance, dst, s.sums, s.mix, h.beta[0])
		p.curvature = floats.Dot(dst, s.balance)
		if newton {
			p.gaussNewton += p.curvature
		} else {
			clear(s.balance)
		}
	}
	for i, d := range s.diagonals {
		s.balance[i] += d*dst[i] + (d-mu)*(s.at.w[i]-s.Centre)
	}
	return p, !math.IsNaN(p.gaussNewton)
}

// divide keeps frozen weights still.
func (s *weightSpace) divide(x []float64, _ *hyper) {
	for i, frozen := range s.Frozen {
		if frozen {
			x[i] = 0
		}
	}
	s.factor.Solve(x)
}

// bend solves the step's equations again, with the true residuals at its end in place of
// the linear model's. J stays that of the step's start.
func (s *weightSpace) bend(dst []float64, h *hyper) {
	floats.ScaleTo(dst, -1, s.balance)
	s.subtractPull(dst, h.beta, s.at)
	s.divide(dst, h)
}

func (s *weightSpace) subtractGradient(dst []float64, h *hyper) { s.subtractPull(dst, h.beta, s.trial) }

func (s *weightSpace) posterior(h *hyper) func() *Posterior {
	s.assemble(h)
	p := &Posterior{
		Shape:  s.Shape,
		Prior:  slices.Clone(h.prior(s.at.w)),
		Frozen: slices.Clone(s.Frozen),
		Gram:   make([]float64, 0, s.n*(s.n+1)/2),
	}
	for i := range s.n {
		p.Gram = append(p.Gram, s.gram.Row(i)[i:]...)
	}
	floats.Scale(h.beta[0], p.Gram)
	return func() *Posterior { return p }
}
