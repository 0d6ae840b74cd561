package likelihood

import (
	"math"
	"slices"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Function names a link function.
type Function string

// The link functions.
const (
	Identity Function = ""
	Log      Function = "log"
	Logit    Function = "logit"
)

// Link turns a network's output a into the mean of a scaled target. With the Identity, that is a
// itself. Otherwise it is Zero + Unit·μ, where Function(μ) = Offset + a.
type Link struct {
	Function   Function
	Zero, Unit float64
	// Offset makes an output of zero, which the prior favours, predict the target's mean.
	Offset float64
	// Knee is the value of log μ beyond which a prediction carries on in a straight line. An
	// exponential that left the training range would soon be absurd.
	Knee float64
}

// Mean returns the scaled mean for an output, and its derivative by that output.
func (l Link) Mean(output float64) (mean, slope float64) {
	eta := l.Offset + output
	switch l.Function {
	case Log:
		slope = math.Exp(min(eta, l.Knee))
		mean = slope * (1 + max(eta-l.Knee, 0))
	case Logit:
		mean = Logistic(eta)
		slope = mean * (1 - mean)
	default:
		return output, 1
	}
	return l.Zero + l.Unit*mean, l.Unit * slope
}

// Logistic returns 1/(1 + e⁻ˣ).
func Logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// LogOdds is the inverse of [Logistic].
func LogOdds(p float64) float64 { return math.Log(p / (1 - p)) }

// Likelihood is a link, and the way that the noise's variance follows the mean μ: not at all
// with the Identity, as μ(1 − μ) with Logit, and as μ^Power with Log. Each estimates the mean
// without bias whatever the noise really is (Wedderburn's quasi-likelihood, 1974).
type Likelihood struct {
	Link
	// Power is 1 for Poisson's deviance, 2 for the gamma's, or 1.5 for Tweedie's, which allows zeros.
	Power float64
	// Bernoulli marks a target of zeros and ones, whose noise has no size to estimate.
	Bernoulli bool
}

const (
	// reach bounds the Log link's argument in training, so that a wild trial step costs much but not infinity.
	reach = 200
	// leastAmount stands for a target that rounding has taken to zero, in units of the mean.
	leastAmount = 1e-15
)

// Linearise replaces the outputs with working residuals e, and sets root to the square root of each
// row's working weight. It returns the deviance D, which takes the place of E_D. Then e·root is
// ½ ∂D/∂a, and root² is the expectation of ½ ∂²D/∂a², so a Gauss-Newton step on them is a step of
// Fisher scoring. given holds the square roots of the rows' own weights. The link is Log or Logit.
func (l Likelihood) Linearise(outputs, root, targets, given []float64) (deviance float64) {
	if l.Function == Logit {
		return l.binomial(outputs, root, targets, given)
	}
	for i, output := range outputs {
		if given[i] == 0 {
			outputs[i], root[i] = 0, 0
			continue
		}
		eta := vec.Clamp(l.Offset+output, -reach, reach)
		loss, residual, weight := tweedie(eta, max((targets[i]-l.Zero)/l.Unit, 0), l.Power)
		deviance += given[i] * given[i] * loss
		outputs[i], root[i] = given[i]*residual, given[i]*weight
	}
	return deviance
}

// Steady reports whether the working weights do not depend on the outputs, as the gamma's do not.
func (l Likelihood) Steady() bool { return l.Function == Identity || l.Function == Log && l.Power == 2 }

func tweedie(eta, y, power float64) (deviance, residual, root float64) {
	rootMu := math.Exp(eta / 2)
	mu := rootMu * rootMu
	switch power {
	case 1:
		deviance, root = 2*(xLogX(y)-y*eta-y+mu), rootMu
	case 2:
		deviance, root = 2*(eta-math.Log(max(y, leastAmount))+y/mu-1), 1
	default:
		gap := math.Sqrt(y) - rootMu
		deviance, root = 4*gap*gap/rootMu, math.Sqrt(rootMu)
	}
	return max(deviance, 0), (mu - y) * root / mu, root
}

func xLogX(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	return x * math.Log(x)
}

// Deviance returns the loss of predicting the scaled targets by the scaled means, under the Log or Logit link.
func (l Likelihood) Deviance(means, targets []float64) float64 {
	outputs := vec.Map(means, func(mean float64) float64 {
		mu := (mean - l.Zero) / l.Unit
		eta := math.Log(max(mu, leastAmount))
		if l.Function == Logit {
			eta -= math.Log(max(1-mu, leastAmount))
		}
		return eta - l.Offset
	})
	return l.Linearise(outputs, make([]float64, len(means)), targets, ones(len(means)))
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }
