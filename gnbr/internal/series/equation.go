package series

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Equation is a linear rule for the next value of w, which is the series or its logarithm:
//
//	w[t] = Σ Taps[i].Weight·w[t − Taps[i].Lag] + Pattern[t mod its length]
//	     + Σ Weights[j]·(Terms[j] − Centres[j]) + noise.
//
// Autoregressions, exponential smoothing, the theta method and the naive forecast all take this
// form. They differ only in how they find the numbers.
type Equation struct {
	Share   float64 // its part in its member's forecast
	Taps    []Tap
	Pattern []float64

	Terms            []Term
	Centres, Weights []float64
	Covariance       []float64 // of the Weights, by rows
	Noise            float64   // the variance of the noise
}

// Tap is the weight of one earlier value.
type Tap struct {
	Lag    int
	Weight float64
}

// reach returns the longest lag that the equation reads.
func (e *Equation) reach() int {
	reach := reachOf(e.Terms)
	for _, tap := range e.Taps {
		reach = max(reach, tap.Lag)
	}
	return reach
}

// feedback returns the whole weight of each earlier value, through the taps and the terms, by rising lag.
func (e *Equation) feedback() []Tap {
	taps := append(make([]Tap, 0, len(e.Taps)+2*len(e.Terms)), e.Taps...)
	for j, t := range e.Terms {
		if t.ownLag() {
			taps = append(taps, Tap{t.Lag, e.Weights[j]})
			if t.Minus > 0 {
				taps = append(taps, Tap{t.Minus, -e.Weights[j]})
			}
		}
	}
	return mergeTaps(taps)
}

// mergeTaps sorts taps, and adds up those of one lag.
func mergeTaps(taps []Tap) []Tap {
	slices.SortStableFunc(taps, func(a, b Tap) int { return cmp.Compare(a.Lag, b.Lag) })
	merged := taps[:0]
	for _, tap := range taps {
		if last := len(merged) - 1; last >= 0 && merged[last].Lag == tap.Lag {
			merged[last].Weight += tap.Weight
		} else {
			merged = append(merged, tap)
		}
	}
	return merged
}

// echo passes disturbances through the feedback, in place: x[h] += Σ weight·x[h − lag].
func echo(feedback []Tap, x []float64) {
	for h := range x {
		for _, tap := range feedback {
			if tap.Lag > h {
				break
			}
			x[h] += tap.Weight * x[h-tap.Lag]
		}
	}
}

// noiseGrowth returns the variance at each step ahead that noise of unit variance causes.
func noiseGrowth(feedback []Tap, steps int) []float64 {
	response := make([]float64, steps)
	response[0] = 1
	echo(feedback, response)
	floats.Mul(response, response)
	return floats.CumSum(response, response)
}

// phase returns a step's place in a cycle.
func phase(step, length int) int { return (step%length + length) % length }

// next returns the expected value at a step, and sets x to the centred terms.
func (e *Equation) next(f *frame, w window, step int, x []float64) float64 {
	for j, t := range e.Terms {
		x[j] = t.value(f, w, step) - e.Centres[j]
	}
	value := floats.Dot(x, e.Weights)
	for _, tap := range e.Taps {
		value += tap.Weight * w.at(step-tap.Lag)
	}
	if len(e.Pattern) > 0 {
		value += e.Pattern[phase(f.First+step, len(e.Pattern))]
	}
	return value
}

// course is a forecast of w: its expected value at each step ahead, and the variance that
// comes from the noise and from doubt about the weights.
type course struct{ centre, noise, doubt []float64 }

// run applies the equation to its own forecasts, from an origin. The doubt about the weights is
// carried forward to first order.
func (e *Equation) run(f *frame, log bool, origin, steps int) course {
	reach, k := e.reach(), len(e.Terms)
	from := f.firstGap(origin, reach, max(1, reachOf(e.Terms)))
	w := f.window(log, origin, origin-from+reach, steps, max(1, len(e.Pattern)))
	x := make([]float64, k)
	slopes := make([]float64, k*steps) // of the forecast in each weight, a weight to a row
	for step := from; step < origin+steps; step++ {
		if step < origin && f.observed(step) {
			continue
		}
		w.values[step-w.from] = e.next(f, w, step, x)
		for j := 0; j < k && step >= origin; j++ {
			slopes[j*steps+step-origin] = x[j]
		}
	}

	feedback := e.feedback()
	c := course{centre: w.values[origin-w.from:], noise: noiseGrowth(feedback, steps), doubt: make([]float64, steps)}
	floats.Scale(e.Noise, c.noise)
	for row := range slices.Chunk(slopes, steps) {
		echo(feedback, row)
	}
	for h := range steps {
		for j := range x {
			x[j] = slopes[j*steps+h]
		}
		for j := range x {
			c.doubt[h] += x[j] * floats.Dot(e.Covariance[j*k:][:k], x)
		}
		c.doubt[h] = max(c.doubt[h], 0)
	}
	return c
}

// runAll averages equations by their shares. Their disagreement adds to the doubt. A forecast of
// logarithms stands for a median, so once they begin to part, it is the median of their mixture.
func runAll(equations []Equation, f *frame, log bool, origin, steps int) course {
	all := course{make([]float64, steps), make([]float64, steps), make([]float64, steps)}
	courses := make([]course, len(equations))
	for i := range equations {
		e := &equations[i]
		courses[i] = e.run(f, log, origin, steps)
		floats.AddScaled(all.centre, e.Share, courses[i].centre)
		floats.AddScaled(all.noise, e.Share, courses[i].noise)
		floats.AddScaled(all.doubt, e.Share, courses[i].doubt)
	}
	if len(equations) == 1 {
		return all
	}
	parts := make([]distuv.Normal, len(equations))
	for h := range steps {
		for i, c := range courses {
			all.doubt[h] += equations[i].Share * vec.Square(c.centre[h]-all.centre[h])
			parts[i] = distuv.Normal{Mu: c.centre[h], Sigma: math.Sqrt(c.noise[h] + c.doubt[h])}
		}
		if log && h > 0 {
			all.centre[h] = mixtureMedian(equations, parts, all.centre[h], math.Sqrt(all.doubt[h]+all.noise[h]))
		}
	}
	return all
}

// mixtureMedian finds, by bisection, the median of parts that have the equations' shares. It lies
// within one standard deviation of their mean.
func mixtureMedian(equations []Equation, parts []distuv.Normal, mean, sd float64) float64 {
	const halvings = 16
	median := mean
	for range halvings {
		below := 0.0
		for i, part := range parts {
			below += equations[i].Share * part.CDF(median)
		}
		sd /= 2
		median += math.Copysign(sd, 0.5-below)
	}
	return median
}

func rms(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(max(len(values), 1)))
}

// recentVariance returns the mean square of errors in time order, with more weight on the later ones.
func recentVariance(errors []float64) float64 {
	const leastHalfLife = 12 // or else a quarter of the errors
	discount := math.Pow(0.5, 1/max(leastHalfLife, float64(len(errors))/4))
	var sum, weight float64
	for _, e := range errors {
		sum, weight = discount*sum+e*e, discount*weight+1
	}
	return sum / max(weight, 1)
}
