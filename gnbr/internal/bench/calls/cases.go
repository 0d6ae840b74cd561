package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gnbr-go/lab/gnbr"
	"github.com/gnbr-go/lab/gnbr/datasets"
	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

var cases = []struct {
	name  string
	data  func() gnbr.Data
	calls func(context.Context, gnbr.Data) []call
}{
	{"numbers-60", simulatedTable(60, 5, numbers), tableCalls},
	{"numbers-3000x60", simulatedTable(3000, 60, numbers), tableCalls},
	{"numbers-300000", simulatedTable(300_000, 7, numbers), tableCalls},
	{"messy-400", simulatedTable(400, 12, messy), tableCalls},
	{"messy-100000", simulatedTable(100_000, 12, messy), tableCalls},
	{"counts-200", simulatedTable(200, 6, counts), tableCalls},
	{"counts-200000", simulatedTable(200_000, 6, counts), tableCalls},
	{"yes-no-200", simulatedTable(200, 6, classes(2)), tableCalls},
	{"yes-no-200000", simulatedTable(200_000, 6, classes(2)), tableCalls},
	{"classes-300", simulatedTable(300, 6, classes(5)), tableCalls},
	{"classes-50000", simulatedTable(50_000, 6, classes(5)), tableCalls},
	{"series-60", simulatedSeries(1, 60), seriesCalls},
	{"series-200000", simulatedSeries(1, 200_000), seriesCalls},
	{"series-2000x80", simulatedSeries(2000, 80), seriesCalls},
}

// A kind turns Friedman's first problem, whose target is from 0 to 30, into another kind of table.
type kind func(*gnbr.Data, *rand.Rand)

func simulatedTable(rows, inputs int, change kind) func() gnbr.Data {
	return func() gnbr.Data {
		d := datasets.Friedman1(rows, inputs, 1, 1)
		change(&d, rand.New(rand.NewPCG(2, 2)))
		return d
	}
}

func numbers(*gnbr.Data, *rand.Rand) {}

// messy leaves gaps in every other input, and adds a category that shifts the target.
func messy(d *gnbr.Data, rng *rand.Rand) {
	const gapShare, levels = 0.05, 40
	site := gnbr.Column{Name: "site", Levels: labels(levels)}
	for i := range d.Len() {
		for j := 0; j < len(d.Inputs); j += 2 {
			if rng.Float64() < gapShare {
				d.Inputs[j].Values[i] = math.NaN()
			}
		}
		site.Values = append(site.Values, float64(rng.IntN(levels)))
		d.Targets[0].Values[i] += 2 * math.Sin(site.Values[i])
	}
	d.Inputs = append(d.Inputs, site)
}

func counts(d *gnbr.Data, rng *rand.Rand) {
	y := &d.Targets[0]
	y.Values = vec.Map(y.Values, func(v float64) float64 { return distuv.Poisson{Lambda: math.Exp(v / 10), Src: rng}.Rand() })
}

// classes cuts the target into n bands of equal width, the outer ones open.
func classes(n int) kind {
	const low, high = 5, 24
	return func(d *gnbr.Data, _ *rand.Rand) {
		y := &d.Targets[0]
		y.Levels = labels(n)
		y.Values = vec.Map(y.Values, func(v float64) float64 {
			return vec.Clamp(math.Floor(float64(n)*(v-low)/(high-low)), 0, float64(n-1))
		})
	}
}

func labels(n int) []string {
	return vec.Map(vec.Range(n), func(k int) string { return fmt.Sprint("k", k) })
}

const groupName = "shop"

// simulatedSeries returns series that each have a season of 12 steps, on a wandering level.
func simulatedSeries(groups, length int) func() gnbr.Data {
	return func() gnbr.Data {
		rng := rand.New(rand.NewPCG(3, 3))
		group, y := gnbr.Column{Name: groupName, Levels: labels(groups)}, gnbr.Column{Name: "y"}
		for g := range groups {
			wander := 0.0
			for t := range length {
				wander = 0.95*wander + rng.NormFloat64()
				group.Values = append(group.Values, float64(g))
				y.Values = append(y.Values, 100+wander+5*math.Sin(2*math.Pi*float64(t+g)/12)+rng.NormFloat64())
			}
		}
		d := gnbr.Data{Targets: []gnbr.Column{y}}
		if groups > 1 {
			d.Inputs = []gnbr.Column{group}
		}
		return d
	}
}
