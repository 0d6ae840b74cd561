package solver

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

func TestAUsedRoomGivesWhatANewOneDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for trial := range 60 {
		shape := network.Shape{Sizes: []int{1 + rng.IntN(4)}}
		for range 1 + trial%3 {
			shape.Sizes = append(shape.Sizes, 1+rng.IntN(4))
		}
		c, rows := &Config{Shape: shape}, randomRows(rng, 2+rng.IntN(700), shape)
		beta := slices.Repeat([]float64{1}, shape.Outputs())
		sweep := func(s *sweeper, w []float64, precision kernel.Precision) []float64 {
			errors, pull := make([]float64, shape.Outputs()), make([]float64, len(w))
			s.errors(errors, w)
			s.subtractPull(pull, beta, s.trial)
			s.sum(errors, w, beta, precision)
			return slices.Concat(errors, pull, s.sums)
		}
		w, precision := shape.NguyenWidrow(rng, rows.Low, rows.High), kernel.Precision(trial%2 == 0)
		want := sweep(newSweeper(c, rows, team.Solo), w, precision)

		spoilt := newSweeper(c, rows, team.Solo)
		sweep(spoilt, slices.Repeat([]float64{math.NaN()}, len(w)), !precision)
		next := newSweeper(c, rows, team.Solo)
		next.room, next.at.passes, next.trial.passes = spoilt.room, spoilt.at.passes, spoilt.trial.passes
		if !slices.Equal(sweep(next, w, precision), want) {
			t.Errorf("%v on %d rows: the last run left its mark", shape, rows.Count)
		}
	}
}

func TestARoomOfAnotherSizeIsNotTaken(t *testing.T) {
	size := roomSize{network.Shape{Sizes: []int{2, 3, 1}}, false, 1, 1, 8}
	for name, change := range map[string]func(*roomSize){
		"neurons":    func(s *roomSize) { s.shape.Sizes = []int{2, 4, 1} },
		"activation": func(s *roomSize) { s.shape.Activation = network.LogSigmoid },
		"noise":      func(s *roomSize) { s.noisePerOutput = true },
		"threads":    func(s *roomSize) { s.threads++ },
		"blocks":     func(s *roomSize) { s.blocks++ },
		"width":      func(s *roomSize) { s.width += kernel.Lanes },
	} {
		other, left := size, takeRoom(size)
		change(&other)
		vacant.Put(left)
		if takeRoom(other) == left {
			t.Errorf("a room was taken although its %s differed", name)
		}
	}
}
