package solver

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

func randomRows(rng *rand.Rand, count int, shape network.Shape) *Rows {
	b := network.NewBlock(count, shape.Inputs(), shape.Outputs())
	for _, m := range []kernel.Matrix{b.X.Top(shape.Inputs()), b.T} {
		for k := range m.Rows {
			for i := range count {
				m.Row(k)[i] = rng.NormFloat64()
			}
		}
	}
	for i := range count {
		b.Root[i] = 0.5 + rng.Float64()
	}
	return NewRows(b)
}

// The two spaces share no algebra, so each is an independent answer for the other.
func TestSpacesAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 120 {
		shape := network.Shape{Sizes: []int{1 + rng.IntN(20)}, Activation: network.Activation(rng.IntN(2))}
		for range 1 + trial%3 {
			shape.Sizes = append(shape.Sizes, 1+rng.IntN(4))
		}
		rows, n := randomRows(rng, 2+rng.IntN(17), shape), shape.Weights()
		c := &Config{Shape: shape, Alpha: 0.7, Beta: 3, Centre: 0.1, NoisePerOutput: trial%4 < 2}
		mu := 0.3
		if trial%2 == 1 {
			c.Groups, mu = make([]int, n), 0 // the spaces damp groups differently
			for l := range shape.Layers() {
				for j := range shape.Sizes[l+1] {
					for k := range shape.Sizes[l] + 1 {
						c.Groups[shape.Index(l, j, k)] = (l + k) % 3
					}
				}
			}
		}
		w := shape.NguyenWidrow(rng, rows.Low, rows.High)
		probe := randomRows(rng, 5, shape)

		var results [2]map[string][]float64
		for side, s := range []space{newWeightSpace(c, rows, team.New(1)), newRowSpace(c, rows, team.New(1))} {
			h := newHyper(c, rows.Count)
			for g := range h.alpha[1:] {
				h.alpha[g+1] = float64(2 + g)
			}
			if c.NoisePerOutput {
				h.beta[0] = 5
			}
			errors, after, step, bent := make([]float64, shape.Outputs()), make([]float64, shape.Outputs()), make([]float64, n), make([]float64, n)
			s.linearise(errors, w, h, kernel.Double)
			measured := s.measure(h)
			logDet := s.logDet(h)
			model, stepped := s.step(step, h, mu, false)
			if !measured || !stepped {
				t.Fatalf("%v: no factor", shape)
			}
			s.errors(after, floats.AddTo(make([]float64, n), w, step))
			gradient, divided := make([]float64, n), slices.Clone(w)
			s.subtractGradient(gradient, h)
			s.bend(bent, h)
			s.divide(divided, h)
			p := s.posterior(h)()
			if r, ok := s.(*rowSpace); ok && n > r.n {
				p = r.lowRank(h)
			}
			if err := p.Check(); err != nil {
				t.Fatal(err)
			}
			pass, layers, variance := network.NewPass(shape, 8), shape.NewLayers(w), make([]float64, 8)
			pass.Forward(layers, probe.X)
			p.Variance(pass, layers, 8)(variance, shape.Outputs()-1)
			results[side] = map[string][]float64{
				"errors": slices.Concat(errors, after), "log det": {logDet}, "γ": h.gammas, "step": step, "fall": {model.gaussNewton},
				"bend": bent, "gradient": gradient, "division": divided, "variance": variance, "eigenvalues": p.Eigenvalues(),
			}
			if c.NoisePerOutput {
				results[side]["γ of the outputs"] = h.used
			}
		}
		for name, want := range results[0] {
			if got := results[1][name]; !floats.EqualApprox(got, want, 1e-8) {
				t.Fatalf("trial %d, %v on %d rows: %s is %v in row space, and %v in weight space", trial, shape, rows.Count, name, got, want)
			}
		}
	}
}

func TestMonitorIsNotFooledByAPlateau(t *testing.T) {
	settledAt := func(ed func(epoch float64) float64) int {
		m := monitor{tolerance: 1e-5}
		for epoch := range 1000 {
			if m.settled(State{Epoch: epoch, ED: ed(float64(epoch)), EW: 1, Gamma: 1}) {
				return epoch
			}
		}
		return -1
	}
	if epoch := settledAt(func(k float64) float64 { return 1 - 1e-6*k }); epoch >= 0 {
		t.Errorf("a steady drift counted as settled at epoch %d", epoch)
	}
	epoch := settledAt(func(k float64) float64 { return 1 + math.Pow(0.9, k) })
	if left := math.Pow(0.9, float64(epoch)); left > 1e-5 || left < 1e-6 {
		t.Errorf("a geometric approach settled with %v to go, want just under 1e-5", left)
	}
}
