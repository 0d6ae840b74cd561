package likelihood

import (
	"math/rand/v2"
	"testing"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

func BenchmarkLinearise(b *testing.B) {
	const rows = 1 << 15 // more than the processor's branch predictor can learn
	rng, given := rand.New(rand.NewPCG(1, 1)), ones(rows)
	outputs := vec.Map(given, func(float64) float64 { return 3 * rng.NormFloat64() })
	targets := vec.Map(given, func(float64) float64 { return float64(rng.IntN(2)) })
	for name, l := range map[string]Likelihood{
		"Bernoulli": {Link: Link{Function: Logit, Unit: 1}, Bernoulli: true},
		"Poisson":   {Link: Link{Function: Log, Zero: -2, Unit: 1}, Power: 1},
		"gamma":     {Link: Link{Function: Log, Zero: -2, Unit: 1}, Power: 2},
	} {
		b.Run(name, func(b *testing.B) {
			e, root := make([]float64, rows), make([]float64, rows)
			for b.Loop() {
				copy(e, outputs)
				l.Linearise(e, root, targets, given)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
