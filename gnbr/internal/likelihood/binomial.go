package likelihood

import (
	"math"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// leastVariance keeps a row whose outcome is all but certain from being divided by zero.
// The gradient stays exact.
const leastVariance = 1e-12

// binomial is [Likelihood.Linearise] for the Logit link. An exponential and a logarithm for each row
// would cost more than the network does. So it takes the mean μ = (1 + tanh(η/2))/2 from the tanh
// kernel, and writes log(1 + e^η) as (η + |η|)/2 − log max(μ, 1 − μ), whose logarithms rows can share.
func (l Likelihood) binomial(outputs, root, targets, given []float64) float64 {
	lean := root // 2μ − 1, until the row's root takes its place
	for i, output := range outputs {
		lean[i] = (l.Offset + output) / 2
	}
	kernel.Tanh(lean)

	half, likelier := 0.0, logSum{product: 1}
	for i, output := range outputs {
		if given[i] == 0 {
			outputs[i], root[i] = 0, 0
			continue
		}
		eta, y, weight := l.Offset+output, (targets[i]-l.Zero)/l.Unit, given[i]*given[i]
		if !l.Bernoulli {
			y = vec.Clamp(y, 0, 1)
			half += weight * (xLogX(y) + xLogX(1-y))
		}
		half += weight * ((eta+math.Abs(eta))/2 - y*eta)
		likelier = likelier.add(weight, (1+math.Abs(lean[i]))/2)

		mu := (1 + lean[i]) / 2
		sd := math.Sqrt(max(mu*(1-mu), leastVariance))
		outputs[i], root[i] = given[i]*(mu-y)/sd, given[i]*sd
	}
	return max(2*(half-likelier.total()), 0)
}

// logSum is Σ weight·log p, for values of p from ½ to 1. It takes one logarithm for a run of equal weights.
type logSum struct{ sum, weight, product float64 }

func (s logSum) add(weight, p float64) logSum {
	const leastProduct = 1e-300 // clear of underflow
	if weight != s.weight || s.product < leastProduct {
		s = logSum{s.total(), weight, 1}
	}
	s.product *= p
	return s
}

func (s logSum) total() float64 { return s.sum + s.weight*math.Log(s.product) }
