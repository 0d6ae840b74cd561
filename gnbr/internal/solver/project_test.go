package solver

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

func TestProjectionLeavesTheOutputLayerNoSlope(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 30 {
		sizes := []int{1 + rng.IntN(6), 1 + rng.IntN(12), 1 + rng.IntN(3)}
		shape := network.Shape{Sizes: sizes, Activation: network.Activation(trial % 2)}
		rows, hidden := randomRows(rng, 2+rng.IntN(1500), shape), shape.Offset(1)
		c := &Config{Shape: shape, Alpha: 0.7, Beta: 3, Centre: 0.1, NoisePerOutput: true, Groups: make([]int, shape.Weights())}
		c.Groups[hidden] = 1
		h := newHyper(c, rows.Count)
		h.alpha[1], h.beta[0] = 4, 0.2
		objective := func(w []float64) float64 {
			errors := make([]float64, shape.Outputs())
			network.NewPass(shape, rows.Count).Residuals(shape.NewLayers(w), rows.Block, errors)
			return h.objective(errors, w)
		}

		start := shape.NguyenWidrow(rng, rows.Low, rows.High)
		s, w := newWeightSpace(c, rows, team.Solo), slices.Clone(start)
		value := s.project(w, h)
		if !slices.Equal(w[:hidden], start[:hidden]) || !scalar.EqualWithinRel(value, objective(w), 1e-10) {
			t.Fatalf("%v: the hidden layer moved, or F is %v and not %v", shape, objective(w), value)
		}
		slope := fd.Gradient(nil, objective, w, &fd.Settings{Formula: fd.Central, Step: 1e-3})
		if left := floats.Norm(slope[hidden:], 2); left > 1e-6 {
			t.Errorf("%v: a slope of %v is left", shape, left)
		}

		// The next sums take over the hidden layer's outputs from the projection.
		errors, fresh := make([]float64, shape.Outputs()), newSweeper(c, rows, team.Solo)
		s.sum(errors, w, h.beta, kernel.Double)
		fresh.sum(errors, w, h.beta, kernel.Double)
		if !slices.Equal(s.at.errors, fresh.at.errors) || !slices.Equal(s.sums, fresh.sums) {
			t.Errorf("%v: the sums differ from those of a new pass", shape)
		}
	}
}
