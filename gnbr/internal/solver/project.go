package solver

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
)

// F is quadratic in the output layer's weights, so their best values for any hidden layer follow from one
// small solve (variable projection; Golub and Pereyra, 1973). That straightens the valleys in which a neuron's
// weights in and out must change together. It saves up to a third of the epochs.

// firstProjected is the first epoch whose step is projected. Before it α is still moving fast, and
// runs that project from epoch 3 or 6 end with a little less evidence.
const firstProjected = 15

// projects returns the space in which this epoch's step is projected, if it is. Without GNBR's prior, the
// best output weights would be huge.
func (r *run) projects() (*weightSpace, bool) {
	space, ok := r.space.(*weightSpace)
	quadratic := r.data.Loss == nil && r.Elimination == 0 && r.Frozen == nil
	return space, ok && quadratic && r.Adapt && r.Shape.Layers() == 2 &&
		r.epoch >= firstProjected && !r.plain() && !r.refines()
}

// tryProjected is try, with the output layer's weights at their best in place of a bend.
func (r *run) tryProjected(space *weightSpace, before float64) float64 {
	gain := before - space.project(floats.AddTo(r.trial, r.w, r.step), r.hyper)
	if gain > 0 {
		return gain
	}
	r.dampAfterShortening()
	return before - space.project(floats.AddScaledTo(r.trial, r.w, shortStep, r.step), r.hyper)
}

// project moves the output layer's weights in w to where F is least, and returns F there.
// It overwrites what the last step left for a bend.
func (s *weightSpace) project(w []float64, h *hyper) float64 {
	products := s.outputProducts(w)
	value, prior := h.objective(s.trial.errors, w), h.prior(w)
	last := s.Shape.Layers() - 1
	sources := s.Shape.Sizes[last] + 1
	if s.outputFactor == nil {
		s.outputFactor = kernel.NewCholesky(sources)
	}
	diagonal, slope, move := s.diagonals[:sources], s.slope[:sources], s.balance[:sources]
	for o, beta := range h.beta {
		for j := range sources {
			i := s.Shape.Index(last, o, j)
			diagonal[j] = prior[i]
			slope[j] = -(beta*products.Row(j)[sources+o] + prior[i]*(w[i]-s.Centre))
		}
		if s.outputFactor.Load(beta, products, diagonal); !s.outputFactor.Factor() {
			continue
		}
		copy(move, slope)
		s.outputFactor.Solve(move)
		value -= floats.Dot(move, slope)
		for j := range sources {
			w[s.Shape.Index(last, o, j)] += move[j]
		}
	}
	return value
}

// outputProducts moves trial to w, and returns the sum of [network.Pass.AddOutputProducts] over the rows.
func (s *sweeper) outputProducts(w []float64) kernel.Matrix {
	side := s.shape.OutputProducts()
	s.move(s.trial, w, func(w *worker, c *chunk) {
		if w.weighted.Data == nil {
			w.weighted = kernel.NewMatrix(side, s.width)
		}
		if c.products.Data == nil {
			c.products = kernel.NewMatrix(side, side)
		}
		c.products.Clear()
		for k := range c.blocks {
			s.pass(w, c, k, s.trial, everything).AddOutputProducts(c.products, w.weighted)
		}
	})
	sum := s.chunks[0].products
	for _, c := range s.chunks[1:] {
		floats.Add(sum.Data, c.products.Data)
	}
	return sum
}
