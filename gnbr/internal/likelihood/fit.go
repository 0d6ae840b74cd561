package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// scepticism is the gain in log-likelihood that a more elaborate shape must bring.
const scepticism = 2.0

// FitTail fits Student's t to errors of unit variance. Tails heavier than the normal's must be
// supported by the evidence; without them the degrees of freedom are infinite.
func FitTail(z []float64) (freedom, scale float64) {
	freedom, scale = math.Inf(1), 1
	best := scepticism
	for _, v := range z {
		best += distuv.UnitNormal.LogProb(v)
	}
	for _, nu := range []float64{20, 12, 8, 6, 4.5, 3.5, 2.75, 2.25, 1.75, 1.25} {
		variance := tailVariance(z, nu)
		t := distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: nu}
		logLikelihood := float64(len(z)) * t.LogProb(0)
		for _, v := range z {
			logLikelihood -= (nu + 1) / 2 * math.Log1p(v*v/variance/nu)
		}
		if logLikelihood > best {
			best, freedom, scale = logLikelihood, nu, t.Sigma
		}
	}
	return freedom, scale
}

// tailVariance finds the likeliest squared scale of Student's t, by expectation-maximisation.
func tailVariance(z []float64, nu float64) float64 {
	const iterations, least = 20, 1e-4
	variance := 1.0
	for range iterations {
		sum := 0.0
		for _, v := range z {
			sum += (nu + 1) * v * v / (nu + v*v/variance)
		}
		variance = max(sum/float64(len(z)), least)
	}
	return variance
}

// Sample is some observations, each with the mean and the standard deviation that were predicted for it.
type Sample struct{ Observed, Mean, SD []float64 }

// LeastLogProb is the logarithm of the smallest probability that a float64 holds. It stands for an impossible value.
const LeastLogProb = -745

// LogLikelihood returns the sum of the observations' log densities under a shape.
func (s Sample) LogLikelihood(shape Shape) float64 {
	sum := 0.0
	for i, y := range s.Observed {
		sum += max(shape.At(s.Mean[i], s.SD[i]).LogProb(y), LeastLogProb)
	}
	return sum
}

// scales are tried on the deviation of a skewed family. They are few and near 1, since the
// deviations have been calibrated already.
var scales = []float64{1, 0.9, 1.1, 0.8, 1.25, 0.7, 0.6}

// FitShape returns the likeliest shape for a sample: symmetric, or of another family that suits its support.
func FitShape(symmetric Shape, s Sample) Shape {
	best, highest := symmetric, s.LogLikelihood(symmetric)
	for _, shape := range s.families(symmetric.Support) {
		for _, scale := range scales {
			shape.Tail.Scale = scale
			logLikelihood := s.LogLikelihood(shape)
			if scale != 1 {
				logLikelihood -= scepticism
			}
			if logLikelihood > highest {
				best, highest = shape, logLikelihood
			}
		}
	}
	return s.widened(best)
}

// widened stretches a shape until its intervals cover the sample about as often as they should. The likeliest
// shape serves the many rows in the middle, and can be too narrow for the few at the ends.
func (s Sample) widened(shape Shape) Shape {
	const level, step, mostSteps = 0.95, 1.04, 12
	rows := float64(len(s.Observed))
	enough := level*rows - math.Sqrt(level*(1-level)*rows)/2 // half a standard error short
	for range mostSteps {
		covered, at := 0.0, shape.Batch()
		for i, y := range s.Observed {
			covered += vec.Indicator(Covers(at(s.Mean[i], s.SD[i]), y, level))
		}
		if covered >= enough {
			break
		}
		shape.Tail.Scale *= step
	}
	return shape
}

// families lists the shapes, other than Student's, that could have given the sample.
func (s Sample) families(support Support) []Shape {
	low, high := support.Bounds()
	atLow, atHigh := slices.Contains(s.Observed, low), slices.Contains(s.Observed, high)
	var zeros []float64
	if atLow && support.Kind != Proportion {
		zeros = s.oddsOfZero()
	}
	amounts := []Shape{
		{Support: support, Family: Gamma, Zeros: zeros},
		{Support: support, Family: LogNormal, Zeros: zeros},
	}
	switch {
	case support.Kind == Positive:
		return amounts
	case support.Kind == Count:
		return append([]Shape{{Support: support, Family: NegativeBinomial}}, amounts...)
	case support.Kind == Proportion && !atLow && !atHigh:
		return []Shape{{Support: support, Family: Beta}}
	}
	return nil
}

// oddsOfZero regresses the log odds of an exact zero on the logarithm of the mean.
func (s Sample) oddsOfZero() []float64 {
	const priorSD = 3.0 // weak: it matters only where the mean parts the zeros from the rest
	logs := make([]float64, len(s.Mean))
	for i, mean := range s.Mean {
		logs[i] = math.Log(max(mean, s.SD[i]/maxVariation, narrowest))
	}
	centre := stat.Mean(logs, nil)
	floats.AddConst(-centre, logs)
	zeros := vec.Map(s.Observed, func(y float64) float64 { return vec.Indicator(y == 0) })
	logistic := Likelihood{Link: Link{Function: Logit, Unit: 1}, Bernoulli: true}
	root, given := make([]float64, len(logs)), ones(len(logs))
	odds := minimise([]float64{0, 0}, func(gradient, w []float64) float64 {
		e := vec.Map(logs, func(x float64) float64 { return w[0] + w[1]*x })
		deviance := logistic.Linearise(e, root, zeros, given)
		floats.Mul(e, root)
		gradient[0], gradient[1] = floats.Sum(e), floats.Dot(e, logs)
		floats.AddScaled(gradient, 1/(priorSD*priorSD), w)
		return (deviance + floats.Dot(w, w)/(priorSD*priorSD)) / 2
	})
	return []float64{odds[0] - odds[1]*centre, odds[1]}
}

// minimise finds the least of a smooth, convex cost in nats, which also sets its gradient.
func minimise(start []float64, cost func(gradient, w []float64) float64) []float64 {
	var at []float64
	value, gradient := 0.0, make([]float64, len(start))
	evaluate := func(w []float64) float64 {
		if !slices.Equal(w, at) {
			at, value = append(at[:0], w...), cost(gradient, w)
		}
		return value
	}
	problem := optimize.Problem{Func: evaluate, Grad: func(dst, w []float64) {
		evaluate(w)
		copy(dst, gradient)
	}}
	settings := &optimize.Settings{GradientThreshold: 1e-3, MajorIterations: 100}
	// A line search that fails has met rounding error, at a point that is as good as any.
	result, _ := optimize.Minimize(problem, start, settings, &optimize.LBFGS{})
	if result == nil {
		return start
	}
	return result.X
}
