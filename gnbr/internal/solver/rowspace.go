package solver

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

// rowSpace solves the n × n form, for networks with more weights than data. Write the prior
// as Λ = ᾱR. By Woodbury's identity everything follows from C = K + ᾱB⁻¹, where K = JR⁻¹Jᵀ.
// Each weight's derivative is its neuron's delta times its source, so K is a sum over
// layers of (ΔᵀΔ)∘(XᵀR⁻¹X), and J is never formed. Damping is μR, which is μI for one α.
//
// Samples are numbered output by output. The padding rows have no weight, so each is a
// sample that the weights cannot affect.
type rowSpace struct {
	*Config
	*inverter
	rows        *Rows
	team        *team.Team
	width       int // the rows, with padding
	pass, other *network.Pass
	at, scratch network.Layers
	deltas      []network.Deltas // for each output
	spare       network.Deltas   // for other; made when first needed
	w           []float64
	residuals   []float64
	reached     kernel.Matrix // the residuals at the last trial
	drift       []float64     // J(w − w₀)

	relative           []float64 // the R in kernel; nil if that is out of date
	kernel, covariance kernel.Matrix
	ofSources, ofDelta kernel.Matrix
	tall               kernel.Matrix // a row for each neuron of the largest layer
	diagonals, dual    []float64
	stiffness          float64 // ᾱ + μ in the last step
}

func newRowSpace(c *Config, rows *Rows, t *team.Team) *rowSpace {
	width := rows.X.Cols
	m := width * c.Shape.Outputs()
	s := &rowSpace{
		Config: c, inverter: newInverter(t, m), rows: rows, team: t, width: width,
		pass: network.NewPass(c.Shape, width), other: network.NewPass(c.Shape, width),
		at: c.Shape.NewLayers(nil), scratch: c.Shape.NewLayers(nil), w: make([]float64, c.Shape.Weights()),
		residuals: make([]float64, m), drift: make([]float64, m), diagonals: make([]float64, m), dual: make([]float64, m),
		kernel: kernel.NewMatrix(m, m), ofSources: kernel.NewMatrix(width, width), ofDelta: kernel.NewMatrix(width, width),
		tall: kernel.NewMatrix(max(sourceBatch, slices.Max(c.Shape.Sizes[1:])), width),
	}
	for range c.Shape.Outputs() {
		s.deltas = append(s.deltas, s.pass.NewDeltas())
	}
	return s
}

// sourceBatch is the number of a layer's sources that are copied at once.
const sourceBatch = 128

func (s *rowSpace) errors(dst, w []float64) {
	clear(dst)
	s.scratch.Set(w)
	s.reached = s.other.Residuals(s.scratch, s.rows.Block, dst)
}

func (s *rowSpace) linearise(dst, w []float64, _ *hyper, _ kernel.Precision) {
	clear(dst)
	copy(s.w, w)
	s.at.Set(w)
	e := s.pass.Residuals(s.at, s.rows.Block, dst)
	for o, d := range s.deltas {
		copy(s.output(s.residuals, o), e.Row(o))
		s.pass.Backward(d, s.at, o, s.pass.Root)
	}
	s.relative = nil

	offset := slices.Clone(w)
	floats.AddConst(-s.Centre, offset)
	s.change(s.drift, offset)
}

// change sets dst to J times a move of the weights.
func (s *rowSpace) change(dst, move []float64) {
	s.scratch.Set(move)
	clear(dst)
	product := s.ofDelta.Row(0)
	for l, layer := range s.scratch {
		net := s.tall.Top(layer.Rows)
		kernel.Mul(net, kernel.Set, layer, s.pass.Sources[l])
		for o, d := range s.deltas {
			for j := range net.Rows {
				kernel.Hadamard(product, net.Row(j), d[l].Row(j))
				floats.Add(s.output(dst, o), product)
			}
		}
	}
}

func (s *rowSpace) output(samples []float64, o int) []float64 { return samples[o*s.width:][:s.width] }

// assemble brings the upper triangle of K up to date with the point and the ratios of the αs.
func (s *rowSpace) assemble(h *hyper) {
	relative := h.relative()
	if slices.Equal(relative, s.relative) {
		return
	}
	s.relative = relative
	s.kernel.Clear()
	for l, x := range s.pass.Sources {
		s.sourceProducts(l, x, h)
		s.eachBlock(l, func(o, p, i, from int, ofDelta []float64) {
			kernel.Hadamard(ofDelta, ofDelta, s.ofSources.Row(i)[from:])
			floats.Add(s.kernel.Row(o*s.width + i)[p*s.width+from:][:len(ofDelta)], ofDelta)
		})
	}
}

// sourceProducts sets ofSources to XᵀR⁻¹X for one layer: whole if there are several
// outputs, and otherwise its upper triangle.
func (s *rowSpace) sourceProducts(l int, x kernel.Matrix, h *hyper) {
	share := func(k int) float64 { return 1 / s.relative[h.group(s.Shape.Index(l, 0, k))] }
	from, mode := 0, kernel.Set
	if inputs := x.Rows - 1; l == 0 && inputs > 0 && h.oneGroup(0, inputs) {
		inner := s.rows.inner()
		for i := range s.width {
			floats.ScaleTo(s.ofSources.Row(i), share(0), inner.Row(i))
		}
		from, mode = inputs, kernel.Add
	}
	for ; from < x.Rows; from, mode = from+sourceBatch, kernel.Add {
		scaled := s.tall.Top(min(sourceBatch, x.Rows-from))
		for k := range scaled.Rows {
			floats.ScaleTo(scaled.Row(k), share(from+k), x.Row(from+k))
		}
		kernel.TMulUpper(s.ofSources, mode, scaled, x.View(from, 0, scaled.Rows, s.width))
	}
	if len(s.deltas) > 1 {
		mirror(s.ofSources)
	}
}

func mirror(m kernel.Matrix) {
	for i := range m.Rows {
		for j, v := range m.Row(i)[i:] {
			m.Data[(i+j)*m.Stride+i] = v
		}
	}
}

// eachBlock visits the upper triangle of ΔᵀΔ for one layer. It passes row i of the block for
// the outputs o and p, starting at column from; visit may overwrite it.
func (s *rowSpace) eachBlock(l int, visit func(o, p, i, from int, ofDelta []float64)) {
	for o, a := range s.deltas {
		for p := o; p < len(s.deltas); p++ {
			if o != p && l == len(a)-1 {
				continue // outputs share no weight of the last layer
			}
			for top := 0; top < s.width; top += kernel.LineLen {
				from := 0
				if o == p {
					from = top
				}
				b := s.deltas[p][l]
				rows := s.ofDelta.View(0, 0, min(kernel.LineLen, s.width-top), s.width-from)
				kernel.TMul(rows, kernel.Set, a[l].View(0, top, b.Rows, rows.Rows), b.View(0, from, b.Rows, rows.Cols))
				for i := range rows.Rows {
					visit(o, p, top+i, from, rows.Row(i))
				}
			}
		}
	}
}

func (s *rowSpace) rounding() float64 { return math.Inf(1) } // it has no use for single precision

func (s *rowSpace) stiffest(h *hyper) float64 {
	s.assemble(h)
	largest := 0.0
	for i := range s.n {
		largest = max(largest, h.beta[i/s.width]*s.kernel.Row(i)[i])
	}
	return largest
}

// factorise factorises K + stiffness·B⁻¹.
func (s *rowSpace) factorise(h *hyper, stiffness float64) bool {
	s.assemble(h)
	for i := range s.diagonals {
		s.diagonals[i] = stiffness / h.beta[i/s.width]
	}
	s.factor.Load(1, s.kernel, s.diagonals)
	return s.factor.Factor()
}

func (s *rowSpace) measure(h *hyper) bool {
	if !s.factorise(h, h.overall) {
		return false
	}
	if len(h.gammas) > 1 {
		s.shareAmongGroups(h)
	} else {
		s.diagonal(s.diagonals)
	}
	for o, beta := range h.beta {
		ratio := h.overall / beta
		h.used[o] = max(0, float64(s.rows.Count)-ratio*floats.Sum(s.output(s.diagonals, o)[:s.rows.Count]))
	}
	if len(h.gammas) == 1 {
		h.gammas[0] = floats.Sum(h.used)
	}
	return true
}

func (s *rowSpace) logDet(h *hyper) float64 {
	logDet := s.factor.LogDet()
	for _, beta := range h.beta {
		logDet -= float64(s.width) * math.Log(h.overall/beta)
	}
	return logDet
}

// shareAmongGroups sets each group's share of γ. For the weights that leave source k of a
// layer, that is xₖᵀ(C⁻¹∘ΔᵀΔ)xₖ/Rₖ.
func (s *rowSpace) shareAmongGroups(h *hyper) {
	if s.covariance.Data == nil {
		s.covariance = kernel.NewMatrix(s.n, s.n)
	}
	s.inverse(s.covariance, s.diagonals)
	clear(h.gammas)
	for l, x := range s.pass.Sources {
		// form is not symmetric, but it has the right quadratic form: each element
		// above the diagonal stands for its mirror image too.
		form := s.ofSources
		form.Clear()
		s.eachBlock(l, func(o, p, i, from int, ofDelta []float64) {
			kernel.ScaledHadamard(ofDelta, ofDelta, s.covariance.Row(o*s.width + i)[p*s.width+from:], 2, 0)
			if o == p {
				clear(ofDelta[:i-from])
				ofDelta[i-from] /= 2
			}
			floats.Add(form.Row(i)[from:], ofDelta)
		})
		for from := 0; from < x.Rows; from += sourceBatch {
			product := s.tall.Top(min(sourceBatch, x.Rows-from))
			kernel.Mul(product, kernel.Set, x.View(from, 0, product.Rows, s.width), form)
			for k := range product.Rows {
				g := h.group(s.Shape.Index(l, 0, from+k))
				h.gammas[g] += max(0, floats.Dot(product.Row(k), x.Row(from+k))) / s.relative[g]
			}
		}
	}
}

// step uses Δw = R⁻¹Jᵀz − u, where u = (w − w₀)ᾱ/(ᾱ+μ) and (K + (ᾱ+μ)B⁻¹)z = Ju − e.
func (s *rowSpace) step(dst []float64, h *hyper, mu float64, _ bool) (prediction, bool) {
	stiffness := h.overall + mu
	s.stiffness = stiffness
	if !s.factorise(h, stiffness) {
		return prediction{}, false
	}
	pull := h.overall / stiffness
	floats.ScaleTo(s.dual, pull, s.drift)
	floats.Sub(s.dual, s.residuals)
	s.solve(dst, h)
	fall := 0.0
	for i, w := range s.w {
		dst[i] -= pull * (w - s.Centre)
		fall -= h.alpha[h.group(i)] * dst[i] * (2*(w-s.Centre) + dst[i])
	}
	for o, beta := range h.beta { // the linear model expects the residuals −(ᾱ+μ)B⁻¹z
		e, z := s.output(s.residuals, o), s.output(s.dual, o)
		floats.Scale(-stiffness/beta, z)
		fall += beta * (floats.Dot(e, e) - floats.Dot(z, z))
	}
	return prediction{gaussNewton: fall}, !math.IsNaN(fall)
}

func (s *rowSpace) bend(dst []float64, h *hyper) {
	if s.rows.Loss != nil { // J has the working weights of the step's start
		for i, root := range s.pass.Root[:s.rows.Count] {
			s.reached.Row(0)[i] *= s.other.Root[i] / root
		}
	}
	for o := range h.beta {
		floats.Sub(s.output(s.dual, o), s.reached.Row(o))
	}
	s.solve(dst, h)
}

func (s *rowSpace) subtractGradient(dst []float64, h *hyper) {
	if s.spare == nil {
		s.spare = s.other.NewDeltas()
	}
	gradient, flat := s.Shape.NewLayers(nil), make([]float64, len(dst))
	s.other.AddGradient(gradient, s.spare, s.scratch, s.reached, s.other.Root, h.beta)
	gradient.Get(flat)
	floats.Sub(dst, flat)
}

// divide uses (JᵀBJ + cR)⁻¹x = (u − R⁻¹Jᵀz)/c, where u = R⁻¹x and (K + cB⁻¹)z = Ju.
func (s *rowSpace) divide(x []float64, h *hyper) {
	s.divideByPrior(x, h)
	s.change(s.dual, x)
	explained := make([]float64, len(x))
	s.solve(explained, h)
	floats.Sub(x, explained)
	floats.Scale(1/s.stiffness, x)
}

// divideByPrior replaces x with R⁻¹x.
func (s *rowSpace) divideByPrior(x []float64, h *hyper) {
	for i, g := range h.Groups {
		x[i] /= s.relative[g]
	}
}

// solve replaces dual with z, its product with the inverse of the factorised matrix, and sets dst to R⁻¹Jᵀz.
func (s *rowSpace) solve(dst []float64, h *hyper) {
	s.factor.Solve(s.dual)
	for l, layer := range s.scratch {
		weighted, product := s.tall.Top(layer.Rows), s.ofDelta.Row(0)
		weighted.Clear()
		for o, d := range s.deltas {
			for j := range layer.Rows {
				kernel.Hadamard(product, d[l].Row(j), s.output(s.dual, o))
				floats.Add(weighted.Row(j), product)
			}
		}
		layer.Clear()
		kernel.AddMulT(layer, weighted, s.pass.Sources[l])
	}
	s.scratch.Get(dst)
	s.divideByPrior(dst, h)
}

func (s *rowSpace) posterior(h *hyper) func() *Posterior {
	// Building it costs many epochs, so that waits until it is wanted, and this workspace is let go.
	c, rows, w := *s.Config, s.rows, s.w
	return func() *Posterior {
		serial := team.New(1)
		errors := make([]float64, c.Shape.Outputs())
		if len(w) <= 2*rows.Count*len(errors) { // the dense form is no larger
			dense := newWeightSpace(&c, rows, serial)
			dense.linearise(errors, w, h, kernel.Double)
			return dense.posterior(h)()
		}
		again := newRowSpace(&c, rows, serial)
		again.linearise(errors, w, h, kernel.Double)
		return again.lowRank(h)
	}
}
