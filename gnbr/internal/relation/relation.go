// Package relation finds the linear equations that every row satisfies, as the parts of a mixture do.
package relation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Relation is the equation Σ Weights × x = Constant. Its weights, each times its input's standard
// deviation, have a length of about one.
type Relation struct {
	Weights  []float64
	Constant float64
}

// Miss returns the left side less the right. An input of no weight may be missing.
func (r Relation) Miss(x []float64) float64 {
	miss := -r.Constant
	for j, weight := range r.Weights {
		if weight != 0 {
			miss += weight * x[j]
		}
	}
	return miss
}

// Column is an input that may take part: a number that varies and has no gaps.
type Column struct {
	Input    int
	Values   []float64
	Mean, SD float64
}

const (
	// mostScatter is that about a relation, in standard deviations, that rounding explains: thirds as 0.33.
	// With few rows to spare it is scatterPerRow for each, since few rows lie near some plane by chance.
	mostScatter, scatterPerRow = 0.03, 0.004
	// Weights that are within the share alike of their mean are those of a plain sum.
	// That is so only if the scatter is above unrounded; below it, they are known well.
	alike, unrounded = 0.05, 1e-4
	// spareRows is how many more different rows than columns it takes to tell a relation from a coincidence.
	spareRows = 3
	// Relations are looked for among at most mostColumns, on about sampleRows, and then checked on every row.
	mostColumns, sampleRows = 30, 256
)

// Find returns the relations among some columns, of so many inputs in all.
func Find(columns []Column, inputs int) (relations []Relation) {
	if len(columns) < 2 || len(columns) > mostColumns {
		return nil
	}
	total := len(columns[0].Values)
	rows := sample(columns)
	if len(rows) < len(columns)+spareRows {
		return nil
	}
	exact := min(mostScatter, scatterPerRow*float64(len(rows)-len(columns)))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(len(rows), len(columns), slices.Concat(rows...)), nil)
	var eigen mat.EigenSym
	if !eigen.Factorize(&covariance, true) {
		return nil
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	for k, variance := range eigen.Values(nil) {
		if variance > exact*exact {
			break
		}
		r, sides := Relation{Weights: make([]float64, inputs)}, make([]float64, total)
		for i, c := range columns {
			if part := axes.At(i, k); math.Abs(part) > exact {
				r.Weights[c.Input] = part / c.SD
			}
		}
		if variance > unrounded*unrounded {
			level(r.Weights)
		}
		for _, c := range columns {
			floats.AddScaled(sides, r.Weights[c.Input], c.Values)
		}
		slices.Sort(sides)
		r.Constant = sides[total/2]
		if stat.PopStdDev(sides, nil) < exact {
			relations = append(relations, r)
		}
	}
	return relations
}

// sample returns about sampleRows evenly spaced rows, standardised, without repeats.
func sample(columns []Column) [][]float64 {
	total := len(columns[0].Values)
	cells := make([]float64, 0, min(total, sampleRows)*len(columns))
	for i := 0; i < total; i += 1 + total/sampleRows {
		for _, c := range columns {
			cells = append(cells, (c.Values[i]-c.Mean)/c.SD)
		}
	}
	rows := slices.SortedFunc(slices.Chunk(cells, len(columns)), slices.Compare)
	return slices.CompactFunc(rows, slices.Equal)
}

// level makes equal the weights of a sum that rounded rows have tilted.
func level(weights []float64) {
	used := vec.Where(len(weights), func(j int) bool { return weights[j] != 0 })
	mean := floats.Sum(weights) / float64(len(used))
	if slices.ContainsFunc(used, func(j int) bool { return math.Abs(weights[j]/mean-1) > alike }) {
		return
	}
	for _, j := range used {
		weights[j] = mean
	}
}
