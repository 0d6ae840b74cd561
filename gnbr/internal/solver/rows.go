package solver

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
)

// blockRows keeps the work on one block in cache.
const blockRows = 576

// Rows is a training set, with what every run on it can share. Runs may use it concurrently.
type Rows struct {
	network.Block
	// Low and High are the range of each input.
	Low, High []float64

	blocks     []network.Block
	logWeights float64
	moderate   bool                 // whether every column is of a size that single precision can hold
	inner      func() kernel.Matrix // the upper triangle of the rows' inner products, without the bias
	basis      func() *Basis
}

// NewRows wraps a filled block, whose weights must be positive.
func NewRows(b network.Block) *Rows {
	r := &Rows{Block: b}
	inputs := b.X.Top(b.X.Rows - 1)
	r.Low, r.High = ranges(inputs, b.Count)
	r.inner = sync.OnceValue(func() kernel.Matrix {
		m := kernel.NewMatrix(inputs.Cols, inputs.Cols)
		kernel.TMulUpper(m, kernel.Set, inputs, inputs)
		return m
	})
	r.basis = sync.OnceValue(func() *Basis { return newBasis(inputs, r.inner()) })
	return r.WithTargets(b)
}

// WithTargets returns rows that have b's targets and weights, and share r's work on the inputs.
func (r *Rows) WithTargets(b network.Block) *Rows {
	b.X = r.X
	out := &Rows{Block: b, Low: r.Low, High: r.High, blocks: b.Split(blockRows), inner: r.inner, basis: r.basis}
	out.moderate = moderate(r.Low, r.High) && moderate(ranges(b.T, b.Count))
	for _, root := range b.Root[:b.Count] {
		if root != 1 {
			out.logWeights += 2 * math.Log(root)
		}
	}
	return out
}

// WithLoss returns rows that differ from r only in the cost of their errors.
func (r *Rows) WithLoss(loss network.Loss) *Rows {
	out := *r
	out.Loss = loss
	out.blocks = out.Split(blockRows)
	return &out
}

// Principal returns the rows in the coordinates of their inputs' principal axes. Under one
// prior for all inputs, that is the same problem, with no more inputs than rows.
func (r *Rows) Principal() (network.Block, *Basis) {
	b := r.Block
	b.X = r.basis().project(b.X)
	return b, r.basis()
}

// ranges returns the least and the greatest of the first count values of each variable.
func ranges(variables kernel.Matrix, count int) (low, high []float64) {
	for k := range variables.Rows {
		values := variables.Row(k)[:count]
		low, high = append(low, floats.Min(values)), append(high, floats.Max(values))
	}
	return low, high
}

// moderate reports whether single precision can hold the products of variables that have these ranges.
func moderate(low, high []float64) bool {
	const smallest, largest = 1e-3, 1e4
	for k := range low {
		size := max(-low[k], high[k])
		if size != 0 && !(size > smallest && size < largest) {
			return false
		}
	}
	return true
}

// Meter returns a function that gives the weighted sum of squared errors on r.
func (r *Rows) Meter(shape network.Shape) func(w []float64) float64 {
	pass, layers := network.NewPass(shape, blockRows), shape.NewLayers(nil)
	return func(w []float64) float64 {
		layers.Set(w)
		errors := make([]float64, shape.Outputs())
		for _, b := range r.blocks {
			pass.Residuals(layers, b, errors)
		}
		return floats.Sum(errors)
	}
}
