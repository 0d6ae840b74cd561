// Package autoreg is the linear side of time series: it weighs many least-squares
// regressions on subsets of the same columns, finds seasons, and tests stability.
package autoreg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// Regression holds the inner products of some columns and a target, all of about unit size.
// Every fit follows from them, at a cost that does not depend on the rows.
type Regression struct {
	Rows int
	gram [][]float64 // the target is last
}

// NewRegression returns the regression of target on columns, over their first rows.
func NewRegression(columns [][]float64, target []float64, rows int) *Regression {
	all := append(slices.Clone(columns), target)
	r := &Regression{rows, make([][]float64, len(all))}
	for i, a := range all {
		r.gram[i] = make([]float64, len(all))
		for j, b := range all[:i+1] {
			r.gram[i][j] = floats.Dot(a[:rows], b[:rows])
			r.gram[j][i] = r.gram[i][j]
		}
	}
	return r
}

// Product returns the inner product of two columns.
func (r *Regression) Product(i, j int) float64 { return r.gram[i][j] }

// Ridge is added to the diagonal. It is just enough to hide rounding, so that columns may
// repeat each other and a fit may be exact.
func (r *Regression) Ridge() float64 { return 1e-12 * float64(r.Rows) }

// factor returns the Cholesky factor U of the listed columns and the target. The squares of
// its last column, from row k down, add up to the squared error of the first k columns.
func (r *Regression) factor(use []int) blas64.Triangular {
	all := append(slices.Clip(use), len(r.gram)-1)
	n := len(all)
	a := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: make([]float64, n*n)}
	for ridge := r.Ridge(); ; ridge *= 10 {
		for i, p := range all {
			for j := i; j < n; j++ {
				a.Data[i*n+j] = r.gram[p][all[j]]
			}
			a.Data[i*n+i] += ridge
		}
		if u, ok := lapack64.Potrf(a); ok || ridge > float64(r.Rows) {
			return u
		}
	}
}

// squaredErrors returns the error of the first k listed columns, for each k from 0.
func (r *Regression) squaredErrors(use []int) []float64 {
	u, sums, sum := r.factor(use), make([]float64, len(use)+1), 0.0
	for k := len(use); k >= 0; k-- {
		v := u.Data[k*u.N+len(use)]
		sum += v * v
		sums[k] = sum
	}
	return sums
}

// Fit is a least-squares fit.
type Fit struct {
	Weights []float64 // one for each column, and zero for those not in use
	Noise   float64   // the unbiased estimate of the noise's variance

	use []int
	u   blas64.Triangular
}

// Fit regresses the target on the listed columns, which must be fewer than the rows.
func (r *Regression) Fit(use []int) Fit {
	u, k := r.factor(use), len(use)
	f := Fit{make([]float64, len(r.gram)-1), math.Pow(u.Data[len(u.Data)-1], 2) / float64(r.Rows-k), use, u}
	f.u.N = k
	w := make([]float64, k)
	for i := range w {
		w[i] = u.Data[i*u.Stride+k]
	}
	f.solve(blas.NoTrans, w)
	for i, j := range use {
		f.Weights[j] = w[i]
	}
	return f
}

func (f Fit) solve(t blas.Transpose, x []float64) {
	if len(x) > 0 {
		blas64.Trsv(t, f.u, blas64.Vector{N: len(x), Inc: 1, Data: x})
	}
}

// Unbias corrects the weight of a column that holds the series' last level, where the target
// is its next change. Least squares makes a series seem to return to its mean, or its trend,
// faster than it does. For a first-order process near a unit root, Kendall's bias comes to
// 2/|t| standard errors. This removes half of that; the committee's wandering members make up
// the rest. A weight that would make the series explode is kept only if it is beyond doubt.
// The other weights move to their best values given this one.
func (f Fit) Unbias(level int) {
	at := slices.Index(f.use, level)
	if at < 0 {
		return
	}
	covariance := make([]float64, len(f.use))
	covariance[at] = 1
	f.solve(blas.Trans, covariance)
	f.solve(blas.NoTrans, covariance)
	se := math.Sqrt(f.Noise * covariance[at])
	t := f.Weights[level] / se
	if t > 5 || t == 0 {
		return
	}
	shift := se * (min(t+1/math.Abs(t), 0) - t)
	for i, j := range f.use {
		f.Weights[j] += shift * covariance[i] / covariance[at]
	}
}

// Stable reports whether every mode of y[t] = Σ phi[k]·y[t−1−k] grows more slowly than
// radiusᵗ. It is the Schur-Cohn test, and overwrites phi.
func Stable(phi []float64, radius float64) bool {
	scale := 1.0
	for k := range phi {
		scale /= radius
		phi[k] *= scale
	}
	for p := len(phi) - 1; p >= 0; p-- {
		last := phi[p]
		if !(math.Abs(last) < 1) {
			return false
		}
		if last == 0 {
			continue
		}
		gain := 1 / (1 - last*last)
		for i, j := 0, p-1; i <= j; i, j = i+1, j-1 {
			phi[i], phi[j] = gain*(phi[i]+last*phi[j]), gain*(phi[j]+last*phi[i])
		}
	}
	return true
}

// Covariance returns that of the weights in use, by rows.
func (f Fit) Covariance() []float64 {
	k := len(f.use)
	covariance := make([]float64, k*k)
	for i := range k {
		row := covariance[i*k:][:k]
		row[i] = f.Noise
		f.solve(blas.Trans, row)
		f.solve(blas.NoTrans, row)
	}
	return covariance
}
